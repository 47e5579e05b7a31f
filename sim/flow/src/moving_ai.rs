//! The text formats of the Moving AI pathfinding benchmarks: `.map` and `.scen`.
//!
//! A byte-order mark, any line ending, blank lines and spaces around a line make no difference.

use crate::{Cell, CostGrid, SizeError};

/// What is wrong with a file, and where.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {cause}")]
pub struct ParseError {
    line: usize,
    cause: String,
}

impl ParseError {
    /// The line, counted from 1.
    pub fn line(&self) -> usize {
        self.line
    }

    /// What is wrong there.
    pub fn cause(&self) -> &str {
        &self.cause
    }
}

/// One row of a `.scen` file.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Route {
    /// The width and the height of the map that its cells are on. A map of another size must be
    /// [scaled](Layers::scaled) to this one.
    pub map_size: [u32; 2],
    /// Where it starts.
    pub start: Cell,
    /// Where it ends.
    pub goal: Cell,
    /// The shortest length, as the file gives it.
    pub length: f64,
}

/// A map as the benchmarks route across it. No route passes between land and water.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Layers {
    /// For routes on land, to which water is a wall.
    pub land: CostGrid,
    /// For routes on water, to which all else is a wall. It is `None` if the map has no water.
    pub water: Option<CostGrid>,
}

impl Layers {
    /// A map with no water.
    pub fn dry(land: CostGrid) -> Self {
        Self { land, water: None }
    }

    /// The width and the height, in cells.
    pub fn size(&self) -> [u32; 2] {
        [self.land.width(), self.land.height()]
    }

    /// The map at another size. As in the benchmarks' own loader, each new cell is a copy of the
    /// old cell under its upper left corner.
    pub fn scaled(&self, [width, height]: [u32; 2]) -> Result<Self, SizeError> {
        let scale = |old: &CostGrid| {
            let mut new = CostGrid::new(width, height)?;
            for cell in new.cells() {
                let under = Cell::new(cell.x * old.width() / width, cell.y * old.height() / height);
                new.set(cell, old.cost(under));
            }
            Ok(new)
        };
        Ok(Self { land: scale(&self.land)?, water: self.water.as_ref().map(scale).transpose()? })
    }
}

/// Reads the land of a `.map` file. `.`, `G` and `S` are open; `@`, `O`, `T` and `W` are walls.
pub fn parse_map(text: &str) -> Result<CostGrid, ParseError> {
    parse_layers(text).map(|layers| layers.land)
}

/// Reads a `.map` file: its land, as [`parse_map`] does, and its water, which is `W`.
pub fn parse_layers(text: &str) -> Result<Layers, ParseError> {
    let mut lines = Lines::new(text);
    let mut map = Layers::dry(parse_header(&mut lines)?);
    let (width, height) = (map.land.width() as usize, map.land.height());
    for y in 0..height {
        let Some(row) = lines.next() else {
            return Err(lines.error(format!("the map is cut short: it has {y} of {height} rows")));
        };
        for (x, symbol) in row.chars().enumerate().take(width) {
            let cell = Cell::new(x as u32, y);
            match symbol {
                '.' | 'G' | 'S' => {}
                '@' | 'O' | 'T' => map.land.set(cell, CostGrid::WALL),
                'W' => {
                    map.land.set(cell, CostGrid::WALL);
                    map.water.get_or_insert_with(|| all_wall(&map.land)).set(cell, CostGrid::OPEN);
                }
                _ => {
                    let place = format!("{symbol:?} in column {}", x + 1);
                    return Err(lines.error(format!("{place} is not one of . G S @ O T W")));
                }
            }
        }
        if row.len() != width {
            let found = row.chars().count();
            return Err(
                lines.error(format!("this row has {found} cells, but the width is {width}"))
            );
        }
    }
    match lines.next() {
        Some(_) => Err(lines.error(format!("there are more rows than the height, {height}"))),
        None => Ok(map),
    }
}

fn all_wall(like: &CostGrid) -> CostGrid {
    let mut grid = like.clone();
    like.cells().for_each(|cell| grid.set(cell, CostGrid::WALL));
    grid
}

fn parse_header(lines: &mut Lines<'_>) -> Result<CostGrid, ParseError> {
    let (mut width, mut height) = (None, None);
    loop {
        let Some(line) = lines.next() else {
            return Err(lines.error("the file ends before its `map` line".to_owned()));
        };
        let (key, value) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let side = |name: &str| lines.whole(name, value.trim(), 1, CostGrid::MAX_SIDE).map(Some);
        match key.to_ascii_lowercase().as_str() {
            "type" if value.trim().eq_ignore_ascii_case("octile") => {}
            "width" if width.is_none() => width = side("the width")?,
            "height" if height.is_none() => height = side("the height")?,
            "map" if value.is_empty() => break,
            _ => {
                let expected = "expected `type octile`, `height N`, `width N` or `map`, once each";
                return Err(lines.error(format!("{expected}; found {}", quote(line))));
            }
        }
    }
    let (Some(width), Some(height)) = (width, height) else {
        return Err(lines.error("`height` and `width` must come before `map`".to_owned()));
    };
    CostGrid::new(width, height).map_err(|error| lines.error(error.to_string()))
}

/// Reads a `.scen` file. Each route must lie within the size of map that its row names.
///
/// If `map` is given, a row whose width and height are the map's but swapped is refused. That is more likely a mistake
/// than a request to scale the map.
pub fn parse_routes(text: &str, map: Option<&CostGrid>) -> Result<Vec<Route>, ParseError> {
    let mut lines = Lines::new(text);
    let header = lines.next().unwrap_or_default().to_ascii_lowercase();
    if header.strip_prefix("version").and_then(|number| number.trim().parse().ok()) != Some(1.0) {
        return Err(lines.error(format!("expected `version 1`; found {}", quote(&header))));
    }
    let mut routes = Vec::new();
    while let Some(line) = lines.next() {
        // Counted from the end, because the map's name may have spaces.
        let columns: Vec<&str> = line.split_whitespace().collect();
        let [_, _, .., map_width, map_height, start_x, start_y, goal_x, goal_y, length] =
            columns[..]
        else {
            let names = "bucket, map, width, height, start x and y, goal x and y, length";
            return Err(
                lines.error(format!("expected 9 columns ({names}); found {}", columns.len()))
            );
        };
        let width = lines.whole("the map's width", map_width, 1, CostGrid::MAX_SIDE)?;
        let height = lines.whole("the map's height", map_height, 1, CostGrid::MAX_SIDE)?;
        if width != height && map.is_some_and(|map| (map.height(), map.width()) == (width, height))
        {
            return Err(lines.error(format!(
                "this row is for a map of {width} x {height} cells, but the map is \
                 {height} x {width}; the width comes before the height"
            )));
        }
        let cell = |name: &str, x: &str, y: &str| {
            let x = lines.whole(&format!("the {name}'s x"), x, 0, width - 1)?;
            Ok(Cell::new(x, lines.whole(&format!("the {name}'s y"), y, 0, height - 1)?))
        };
        let (start, goal) = (cell("start", start_x, start_y)?, cell("goal", goal_x, goal_y)?);
        let Some(length) = length.parse().ok().filter(|length: &f64| length.is_finite()) else {
            return Err(lines.error(format!("the length must be a number, not {}", quote(length))));
        };
        routes.push(Route { map_size: [width, height], start, goal, length });
    }
    Ok(routes)
}

/// The lines that are not blank, trimmed.
struct Lines<'t> {
    rest: &'t str,
    /// The number of the line that `rest` starts with.
    next: usize,
    /// The number of the line last returned.
    current: usize,
}

impl<'t> Lines<'t> {
    fn new(text: &'t str) -> Self {
        Self { rest: text.trim_start_matches('\u{feff}'), next: 1, current: 1 }
    }

    fn next(&mut self) -> Option<&'t str> {
        while !self.rest.is_empty() {
            let (line, rest) =
                self.rest.split_at(self.rest.find(['\r', '\n']).unwrap_or(self.rest.len()));
            self.rest = rest.strip_prefix("\r\n").or(rest.get(1..)).unwrap_or_default();
            self.next += 1;
            if !line.trim().is_empty() {
                self.current = self.next - 1;
                return Some(line.trim());
            }
        }
        None
    }

    fn error(&self, cause: String) -> ParseError {
        ParseError { line: self.current, cause }
    }

    /// Reads a whole number, which may be written as `3.0`.
    fn whole(&self, name: &str, text: &str, min: u32, max: u32) -> Result<u32, ParseError> {
        match text.parse::<f64>() {
            Ok(n) if n.fract() == 0.0 && (min.into()..=max.into()).contains(&n) => Ok(n as u32),
            _ => {
                let rule = format!("{name} must be a whole number from {min} to {max}");
                Err(self.error(format!("{rule}, not {}", quote(text))))
            }
        }
    }
}

/// The start of some text, safe to print.
fn quote(text: &str) -> String {
    let start: String = text.chars().take(40).collect();
    format!("{start:?}{}", if start.len() < text.len() { "..." } else { "" })
}
