//! The ways to cut one convex piece into several.
//!
//! A cut that would leave a sliver is not made, so the children always fill their parent.

use glam::DVec3;
use throng_math::{Random, Vec3};

use super::polytope::{Plane, Polytope};
use super::{MAX_CELLS, MAX_REACH, is_in_reach};
use crate::sort::sort_by;

/// A site this near to an earlier one, in metres, is left out.
const SAME_SITE: f64 = 1e-3;

/// One level of fracture. It is applied to each piece of the level above.
#[derive(Clone, Debug, PartialEq)]
pub struct Cut(Pattern);

#[derive(Clone, Debug, PartialEq)]
enum Pattern {
    Scattered(u32),
    Sites(Vec<Vec3>),
    Slices { cells: [u32; 3], jitter: f32 },
}

impl Cut {
    /// Cuts into the Voronoi cells of `sites` points, scattered evenly over the piece.
    pub fn voronoi(sites: u32) -> Self {
        Self(Pattern::Scattered(sites))
    }

    /// Cuts into the Voronoi cells of these sites, in the collection's frame.
    pub fn voronoi_at(sites: impl IntoIterator<Item = Vec3>) -> Self {
        Self(Pattern::Sites(sites.into_iter().collect()))
    }

    /// Cuts into `cells` along each of the solid's own axes. `jitter`, from 0 to 1, shifts each plane by up to half a
    /// cell and tilts it.
    pub fn slices(cells: [u32; 3], jitter: f32) -> Self {
        Self(Pattern::Slices { cells, jitter })
    }

    pub(super) fn check(&self) -> Result<(), String> {
        let cells = match &self.0 {
            Pattern::Scattered(sites) => u128::from(*sites),
            Pattern::Sites(sites) if sites.iter().all(|&it| is_in_reach(it)) => sites.len() as u128,
            Pattern::Sites(_) => {
                return Err(format!("a site is not within {MAX_REACH} m of the origin"));
            }
            Pattern::Slices { cells, jitter: 0.0..=1.0 } => cells.map(u128::from).iter().product(),
            Pattern::Slices { jitter, .. } => {
                return Err(format!("the jitter is {jitter}, and must be from 0 to 1"));
            }
        };
        match (1..=MAX_CELLS as u128).contains(&cells) {
            true => Ok(()),
            false => Err(format!("it has {cells} cells, and must have 1 to {MAX_CELLS}")),
        }
    }

    /// Cuts a piece. The result has at least one piece.
    pub(super) fn apply(
        &self,
        piece: &Polytope,
        axes: [DVec3; 3],
        random: &mut Random,
    ) -> Vec<Polytope> {
        match &self.0 {
            &Pattern::Scattered(sites) => voronoi(piece, &scatter(piece, sites, random)),
            Pattern::Sites(sites) => {
                voronoi(piece, &sites.iter().map(|site| site.as_dvec3()).collect::<Vec<_>>())
            }
            &Pattern::Slices { cells, jitter } => {
                let mut pieces = vec![piece.clone()];
                for (axis, cells) in axes.into_iter().zip(cells) {
                    for plane in slice_planes(piece, axis, cells, jitter.into(), random) {
                        pieces = pieces.into_iter().flat_map(|it| split(it, plane)).collect();
                    }
                }
                pieces
            }
        }
    }
}

/// Picks a tetrahedron by volume and then a point in it, so a thin piece takes no longer.
fn scatter(piece: &Polytope, count: u32, random: &mut Random) -> Vec<DVec3> {
    let (tetrahedra, volume): (Vec<_>, _) = (piece.tetrahedra().collect(), piece.volume());
    let site = |_| {
        let mut left = volume * f64::from(random.fraction());
        let passed = tetrahedra.iter().take_while(|(_, volume)| {
            left -= volume;
            left >= 0.0
        });
        let ([a, b, c, d], _) = tetrahedra[passed.count().min(tetrahedra.len() - 1)];
        let mut marks = [(); 3].map(|()| f64::from(random.fraction()));
        sort_by(&mut marks, f64::total_cmp);
        let [x, y, z] = marks;
        a * x + b * (y - x) + c * (z - y) + d * (1.0 - z)
    };
    (0..count).map(site).collect()
}

fn voronoi(piece: &Polytope, wanted: &[DVec3]) -> Vec<Polytope> {
    // A site that is further off than this is not the nearest to any point of the piece.
    let centre = piece.centroid();
    let nearest = wanted.iter().map(|site| site.distance(centre)).min_by(f64::total_cmp);
    let furthest = nearest.unwrap_or(0.0) + 2.0 * piece.reach(centre);
    let mut sites: Vec<DVec3> = Vec::new();
    for &site in wanted.iter().filter(|site| site.distance(centre) <= furthest) {
        if sites.iter().all(|earlier| earlier.distance_squared(site) > SAME_SITE * SAME_SITE) {
            sites.push(site);
        }
    }
    while sites.len() > 1 {
        let cells: Vec<_> = sites.iter().map(|&site| cell(piece, site, &sites)).collect();
        if !cells.iter().any(Polytope::is_sliver) {
            return cells;
        }
        // Only every other sliver goes, as its neighbours may grow thick enough without it.
        let (mut cells, mut drops) = (cells.iter(), [true, false].into_iter().cycle());
        sites.retain(|_| {
            !(cells.next().is_some_and(Polytope::is_sliver) && drops.next() == Some(true))
        });
    }
    vec![piece.clone()]
}

/// The part of the piece that is nearer to one site than to the others.
fn cell(piece: &Polytope, site: DVec3, sites: &[DVec3]) -> Polytope {
    let others = sites.iter().filter(|&&other| other != site);
    let mut others: Vec<_> = others.map(|&other| (other.distance(site), other)).collect();
    others.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut cell = piece.clone();
    for (distance, other) in others {
        if distance > 2.0 * cell.reach(site) {
            break;
        }
        cell.clip(Plane::through(site.midpoint(other), (other - site) / distance), false);
    }
    cell
}

fn slice_planes(
    piece: &Polytope,
    axis: DVec3,
    cells: u32,
    jitter: f64,
    random: &mut Random,
) -> Vec<Plane> {
    let heights = || piece.corners().map(|corner| corner.dot(axis));
    let low = heights().min_by(f64::total_cmp).unwrap_or(0.0);
    let step = (heights().max_by(f64::total_cmp).unwrap_or(0.0) - low) / f64::from(cells);
    let centre = piece.centroid();
    // Small enough that a plane meets only its near neighbours, so the cells stay about as many.
    let tilt = (step / piece.reach(centre)).clamp(0.0, 1.0);
    let plane = |at| {
        let [shift, x, y, z] = [(); 4].map(|()| jitter * f64::from(random.between(-0.5, 0.5)));
        let height = low + step * (f64::from(at) + shift);
        let normal = (axis + DVec3::new(x, y, z) * tilt).normalize();
        Plane::through(centre + axis * (height - centre.dot(axis)), normal)
    };
    (1..cells).map(plane).collect()
}

fn split(piece: Polytope, plane: Plane) -> Vec<Polytope> {
    let sides = [plane, plane.flipped()];
    if !sides.iter().all(|side| piece.corners().any(|corner| side.height(corner) > 0.0)) {
        return vec![piece];
    }
    let halves = sides.map(|side| {
        let mut half = piece.clone();
        half.clip(side, false);
        half
    });
    if halves.iter().any(Polytope::is_sliver) { vec![piece] } else { halves.into() }
}
