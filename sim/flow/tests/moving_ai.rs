//! The `.map` and `.scen` readers.

use throng_flow::Cell;
use throng_flow::moving_ai::{parse_layers, parse_map, parse_routes};

const MAP: &str = "type octile\nheight 2\nwidth 4\nmap\n.GS@\nOTW.\n";
const ROUTES: &str = "version 1\n0\tmaps/a.map\t4\t2\t0\t0\t2\t0\t2\n";

fn as_people_save_it(text: &str) -> [String; 6] {
    [
        format!("\u{feff}{text}"),
        text.replace('\n', "\r\n"),
        text.replace('\n', "\r"),
        text.replace('\n', " \n\n"),
        text.trim_end().to_owned(),
        text.replace('4', "4.0").replace('\t', "  "),
    ]
}

#[test]
fn symbols_mean_what_the_benchmarks_say() {
    assert_eq!(parse_map(MAP).unwrap().costs(), [1, 1, 1, 255, 255, 255, 255, 1]);
    let route = parse_routes(ROUTES, None).unwrap()[0];
    assert_eq!((route.start, route.goal, route.length), (Cell::new(0, 0), Cell::new(2, 0), 2.0));
}

#[test]
fn water_is_a_layer_of_its_own_and_is_scaled_with_the_land() {
    let map = parse_layers(MAP).unwrap();
    assert_eq!(map.water.as_ref().unwrap().costs(), [255, 255, 255, 255, 255, 255, 1, 255]);
    assert_eq!(parse_layers(&MAP.replace('W', "T")).unwrap().water, None);
    for (size, rows) in [
        ([6, 3], "height 3\nwidth 6\nmap\n.....@\n.....@\n@@@WW."),
        ([2, 2], "height 2\nwidth 2\nmap\n..\n@W"),
    ] {
        assert_eq!(map.scaled(size).unwrap(), parse_layers(rows).unwrap());
    }
    assert!(map.scaled([0, 2]).is_err());
}

#[test]
fn a_route_lies_on_a_map_of_the_size_that_its_row_names() {
    let map = parse_map(MAP).unwrap();
    let route = parse_routes("version 1\n0 a.map 8 6 0 0 7 5 9", Some(&map)).unwrap()[0];
    assert_eq!((route.map_size, route.goal), ([8, 6], Cell::new(7, 5)));
    for map in [None, Some(&map)] {
        let error = parse_routes("version 1\n0 a.map 2 1 0 0 3 0 3", map).unwrap_err();
        assert!(error.cause().contains("the goal's x must be a whole number from 0 to 1"));
    }
}

#[test]
fn files_as_people_save_them_read_as_clean_ones() {
    for text in as_people_save_it(MAP) {
        assert_eq!(parse_map(&text), parse_map(MAP), "{text:?}");
    }
    let other_sets = ROUTES.replace("version 1", "version 1.0").replace("a.map", "my first.map");
    for text in as_people_save_it(ROUTES).into_iter().chain([other_sets]) {
        assert_eq!(parse_routes(&text, None), parse_routes(ROUTES, None), "{text:?}");
    }
}

#[test]
fn bad_maps_are_refused_with_line_and_cause() {
    for (from, to, line, cause) in [
        ("OTW.\n", "", 5, "cut short: it has 1 of 2 rows"),
        ("OTW.", "OT", 6, "this row has 2 cells"),
        ("OTW.", "OTW..", 6, "this row has 5 cells"),
        ("OTW.", "OTW.\n....", 7, "more rows"),
        ("OTW.", "\r\n\r\nOé..", 8, "'é' in column 2"),
        ("height 2", "height -2", 2, "the height must be a whole number from 1 to 4096"),
        ("height 2", "height NaN", 2, "not \"NaN\""),
        ("width 4", "width 99999999999", 3, "from 1 to 4096"),
        ("width 4\n", "", 3, "must come before"),
        ("width 4", "height 4", 3, "once each"),
        ("octile", "hex", 1, "type octile"),
        (MAP, "", 1, "ends before"),
    ] {
        let error = parse_map(&MAP.replace(from, to)).unwrap_err();
        assert!(error.line() == line && error.cause().contains(cause), "{to:?}: {error}");
    }
}

#[test]
fn bad_routes_are_refused_with_line_and_cause() {
    let map = parse_map(MAP).unwrap();
    for (from, to, line, cause) in [
        ("version 1", "version 2", 1, "expected `version 1`"),
        ("\t0\t2\n", "\t0", 2, "expected 9 columns"),
        ("\t2\t0\t2\n", "\t4\t0\t2", 2, "the goal's x must be a whole number from 0 to 3"),
        ("\t2\t0\t0\t", "\t2\t0\t-1\t", 2, "the start's y"),
        ("\t4\t2\t", "\t2\t4\t", 2, "the width comes before the height"),
        ("\t4\t2\t", "\t5000\t2\t", 2, "the map's width must be a whole number from 1 to 4096"),
        ("\t2\n", "\tNaN", 2, "the length must be a number"),
    ] {
        let error = parse_routes(&ROUTES.replace(from, to), Some(&map)).unwrap_err();
        assert!(error.line() == line && error.cause().contains(cause), "{to:?}: {error}");
    }
}
