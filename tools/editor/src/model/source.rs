//! A scenario's text, and its parsed TOML tree. No edit drops a comment.

use toml_edit::{DocumentMut, Item, TomlError};
use toml_parser::lexer::TokenKind;

use super::tree::Edit;

#[derive(Debug)]
pub struct Source {
    /// Lines end in `\n`.
    text: String,
    tree: DocumentMut,
}

impl Source {
    pub fn parse(text: String) -> Result<Self, TomlError> {
        Ok(Self { tree: text.parse()?, text })
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn root(&self) -> &Item {
        self.tree.as_item()
    }

    /// The source after some edits, or `None` if any of them does not fit the tree.
    pub fn edited(&self, edits: impl IntoIterator<Item = Edit>) -> Option<Self> {
        let (mut tree, mut edits) = (self.tree.clone(), edits.into_iter().peekable());
        if edits.peek().is_none() {
            return Some(Self { text: self.text.clone(), tree });
        }
        edits.try_for_each(|edit| edit.apply(tree.as_item_mut()))?;
        let mut text = with_comments_of(&self.text, tree.to_string());
        if !self.text.is_empty() && !self.text.ends_with('\n') && text.ends_with('\n') {
            text.pop();
        }
        Self::parse(text).ok()
    }
}

impl PartialEq for Source {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

/// Restores the comments of `old` that `new` has lost, above the first line that has changed.
fn with_comments_of(old: &str, mut new: String) -> String {
    let comments = |text| tokens(text, TokenKind::Comment).map(move |span| &text[span]);
    let (mut kept, mut lost) = (Vec::from_iter(comments(&new)), String::new());
    for comment in comments(old) {
        match kept.iter().position(|&other| other == comment) {
            Some(at) => _ = kept.remove(at),
            None => lost.extend([comment, "\n"]),
        }
    }
    let same = old.bytes().zip(new.bytes()).take_while(|(a, b)| a == b).count();
    // A line end inside a string is not a token, so the comments cannot land inside a string.
    let starts = tokens(&new, TokenKind::Newline).map(|span| span.end);
    let line = starts.take_while(|&start| start <= same).last().unwrap_or(0);
    new.insert_str(line, &lost);
    new
}

fn tokens(text: &str, kind: TokenKind) -> impl Iterator<Item = std::ops::Range<usize>> {
    let all = toml_parser::Source::new(text).lex();
    all.filter(move |token| token.kind() == kind).map(|it| it.span().start()..it.span().end())
}
