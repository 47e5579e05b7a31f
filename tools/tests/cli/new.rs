//! `throng new`. The suite `own_game` compiles and plays the game that it writes.

use std::fs;
use std::path::Path;

use toml_edit::DocumentMut;

use crate::program::Folder;
use crate::read;

#[test]
fn a_new_game_is_the_tutorials_and_takes_the_engine_from_this_checkout() {
    let folder = Folder::new();
    let checkout = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let tutorial = fs::read_to_string(checkout.join("docs/tutorial.md")).unwrap();
    folder.run(0, "new trolls");
    for file in ["Cargo.toml", "battle.toml", "src/main.rs", "src/regenerate.rs"] {
        let text = read(&folder, &format!("trolls/{file}"));
        let text = text.replace(checkout.to_str().unwrap(), "../throng");
        assert!(tutorial.contains(&format!("\n{text}```\n")), "the tutorial lacks:\n{text}");
    }
    let manifest: DocumentMut = read(&folder, "trolls/Cargo.toml").parse().unwrap();
    for (name, source) in manifest["dependencies"].as_table().unwrap() {
        let theirs = Path::new(source["path"].as_str().unwrap()).join("Cargo.toml");
        assert!(fs::read_to_string(theirs).unwrap().contains(&format!("name = \"{name}\"\n")));
    }
    assert!(read(&folder, "trolls/Cargo.lock").contains("name = \"rapier3d\""));
}

#[test]
fn the_engine_and_the_name_can_be_chosen() {
    let folder = Folder::new();
    folder.write("my.war/.git/HEAD", "");
    for (place, flags, name, key, value) in [
        ("my.war", "--git file:///a\"b", "my-war", "git", "file:///a\"b"),
        ("deep/2d", "--version 0.3 --name flat", "flat", "version", "0.3"),
    ] {
        folder.run(0, &format!("new {place} {flags}"));
        let manifest: DocumentMut = read(&folder, &format!("{place}/Cargo.toml")).parse().unwrap();
        assert_eq!(manifest["package"]["name"].as_str(), Some(name));
        assert_eq!(manifest["dependencies"]["throng-ecs"][key].as_str(), Some(value));
    }
}

#[test]
fn a_game_that_could_not_build_is_not_started_and_nothing_is_written_over() {
    let folder = Folder::new();
    folder.write("old/battle.toml", "mine");
    for (arguments, cause) in [
        ("old", "old: the folder is not empty"),
        ("old/battle.toml", "cannot be written"),
        ("2d", "must start with a letter"),
        ("a+b", "only ASCII letters"),
        ("throng", "uses that name"),
        ("throng-net", "uses that name"),
        ("war --path old", "old: this is not the top folder of a checkout"),
        ("war --path old --git x", "cannot be used with"),
    ] {
        let errors = folder.run(2, &format!("new {arguments}")).1;
        assert!(errors.contains(cause), "{arguments}: {errors}");
    }
    assert_eq!(fs::read_dir(folder.path("")).unwrap().count(), 1);
    assert_eq!(read(&folder, "old/battle.toml"), "mine");
}
