//! The packed words, bit for bit as a shader reads them.

use bytemuck::cast;
use glam::{Vec3, vec3};
use throng_render::{Animation, Flags, Marks, Pose, Status};

use crate::harness::{in_cube, seeded};

#[test]
fn two_words_hold_three_frames_of_16_bits_and_two_weights_of_8() {
    let (frames, weights) = ([0x8123, 0x9456, 0xA789], [0xBC, 0xDE]);
    let animation = Animation::new(frames, weights);
    assert_eq!(cast::<_, [u32; 2]>(animation), [0x9456_8123, 0xDEBC_A789]);
    assert_eq!((animation.frames(), animation.weights()), (frames, weights));
}

#[test]
fn the_third_word_holds_hit_ice_fire_and_poison() {
    let status = Status { hit: 0x81, ice: 0x92, fire: 0xA3, poison: 0xB4 };
    assert_eq!(cast::<_, u32>(status), 0xB4A3_9281);
}

#[test]
fn the_fourth_word_holds_team_dissolve_level_and_three_flags() {
    let word = |team, dissolve, flags| cast::<_, u32>(Marks::new(team, dissolve, flags));
    assert_eq!(word(1023, 0, Flags::NONE), 0x0000_03FF);
    assert_eq!(word(0, 1023, Flags::NONE), 0x000F_FC00);
    assert_eq!(word(0, 0, Flags::DEBUG), 0x2000_0000);
    assert_eq!(word(0, 0, Flags::BEING_SELECTED), 0x4000_0000);
    assert_eq!(word(0, 0, Flags::SELECTED), 0x8000_0000);

    let marks: Marks = cast(5_u32 << 29 | 0x123 << 20 | 0x245 << 10 | 0x367);
    assert_eq!((marks.team(), marks.dissolve(), marks.level()), (0x367, 0x245, 0x123));
    assert_eq!(marks.flags(), Flags::DEBUG | Flags::SELECTED);
}

#[test]
fn too_high_a_team_or_dissolve_spills_into_no_other_field() {
    assert_eq!(cast::<_, u32>(Marks::new(1024, 0, Flags::NONE)), 0x0000_03FF);
    assert_eq!(cast::<_, u32>(Marks::new(0, u16::MAX, Flags::NONE)), 0x000F_FC00);
}

#[test]
fn a_pose_is_three_floats_and_a_byte_for_each_axis_of_its_facing() {
    let words = |forward| cast::<_, [u32; 4]>(Pose::new(vec3(1.0, 2.0, -2.0), forward));
    assert_eq!(words(Vec3::X), [0x3F80_0000, 0x4000_0000, 0xC000_0000, 0x0080_80FF]);
    assert_eq!([words(-Vec3::Y)[3], words(Vec3::Z)[3]], [0x0080_0180, 0x00FF_8080]);
    let random = &mut seeded(1);
    for forward in (0..500).map(|_| in_cube(random, 1.0).normalize()) {
        let error = Pose::new(Vec3::ZERO, forward).forward().distance(forward);
        assert!(error < 0.5_f32.to_radians(), "{forward}");
    }
}

#[test]
fn a_fade_starts_from_the_last_picture_and_goes_on_with_no_jump() {
    let shown = |it: Animation, end: usize| {
        let (frames, weight) = (it.frames().map(f32::from), f32::from(it.weights()[end]) / 255.0);
        frames[1 - end] * (1.0 - weight) + frames[2] * weight
    };
    let mut ticks = vec![Animation::still(500), Animation::still(500).fade_to(10)];
    (11..14).for_each(|frame| ticks.push(ticks[ticks.len() - 1].then(frame)));
    ticks.push(ticks[4].cut_to(70));
    assert!(ticks.windows(2).all(|pair| shown(pair[0], 1) == shown(pair[1], 0)), "{ticks:?}");
    assert!((11.0..499.0).contains(&shown(ticks[1], 1)));
    assert_eq!([shown(ticks[3], 1), shown(ticks[1].cut_to(70), 1)], [12.0, 70.0]);
}
