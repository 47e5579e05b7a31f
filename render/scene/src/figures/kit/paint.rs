//! The palette. It is warm and muted, so that the teams' colours stand out.

use throng_render::model::Vertex;

pub const TEAM: Vertex = team(0xff);
pub const TEAM_DARK: Vertex = team(0xbc);

pub const SKIN: Vertex = plain(0xf0b98d);
pub const LINEN: Vertex = plain(0xf2e8d0);
pub const LEATHER: Vertex = plain(0x6b4630);
pub const CHARCOAL: Vertex = plain(0x3b3640);
pub const WOOD: Vertex = plain(0xb5854f);
pub const DARK_WOOD: Vertex = plain(0x7d5636);
pub const STEEL: Vertex = plain(0xd3dae2);
pub const IRON: Vertex = plain(0x7f8896);
pub const GOLD: Vertex = plain(0xf7c548);
pub const CRYSTAL: Vertex = plain(0xa8f4ff);

pub const CHESTNUT: Vertex = plain(0x96603a);
pub const GIANT_HIDE: Vertex = plain(0xc9a583);
pub const GHOUL_HIDE: Vertex = plain(0xc2c0b0);
pub const SCALES: Vertex = plain(0x655d6e);

pub const WHITE: Vertex = plain(0xffffff);
pub const STONE: Vertex = plain(0xb3ab9c);
pub const PALE_STONE: Vertex = plain(0xcdc6b6);
pub const GRANITE: Vertex = plain(0x91928f);
pub const NEEDLES: Vertex = plain(0x2f6648);
pub const YOUNG_NEEDLES: Vertex = plain(0x417d50);
pub const LEAVES: Vertex = plain(0x548a3a);
pub const YOUNG_LEAVES: Vertex = plain(0x76a343);
pub const EMBER: Vertex = plain(0xff6a1e);
pub const BLAZE: Vertex = plain(0xffc933);

const fn plain(rgb: u32) -> Vertex {
    let [_, red, green, blue] = rgb.to_be_bytes();
    Vertex { colour: [red, green, blue], team_mask: 0, uv: [0.0; 2] }
}

const fn team(grey: u8) -> Vertex {
    Vertex { colour: [grey; 3], team_mask: 255, uv: [0.0; 2] }
}
