//! Quickhull, on a grid of whole numbers.
//!
//! Parry's version uses the platform's `acos` and `cos`, so two machines could get different hulls. On the grid each
//! orientation test is exact, so the faces also always close up.

use glam::Vec3;

use crate::sort::sort_by;

/// The steps of the grid from the first point to the farthest along any axis.
const STEPS: f64 = (1_u64 << 24) as f64;
/// A point that is fewer steps than this outside a face is rounding, and makes no corner.
const TOLERANCE: f64 = 16.0;

type Point = [i128; 3];

struct Face {
    corners: [usize; 3],
    normal: Point,
    /// The points that lie beyond it, and that no other face has claimed.
    outside: Vec<usize>,
}

/// The faces of the hull, counter-clockwise from outside, as positions in `points`. It stops once
/// there are more than `most` corners. `start` must be a tetrahedron of some thickness.
pub fn faces(points: &[Vec3], start: [usize; 4], most: usize) -> Vec<[usize; 3]> {
    let grid = snap(points);
    let [a, b, c, d] = start;
    let (b, c) = if Face::new([a, b, c], &grid).height(d, &grid) > 0 { (c, b) } else { (b, c) };
    let mut faces = Vec::new();
    add(&mut faces, [[a, b, c], [b, a, d], [c, b, d], [a, c, d]], 0..grid.len(), &grid);

    let farthest =
        |face: &Face| face.outside.iter().copied().max_by_key(|&it| face.height(it, &grid));
    while let Some(apex) = faces.iter().find_map(farthest).filter(|_| faces.len() / 2 + 2 <= most) {
        let visible: Vec<Face> =
            faces.extract_if(.., |face| face.height(apex, &grid) > 0).collect();
        let edges =
            visible.iter().flat_map(|&Face { corners: [a, b, c], .. }| [[a, b], [b, c], [c, a]]);
        let mut edges: Vec<_> = edges.collect();
        sort_by(&mut edges, Ord::cmp);
        edges.dedup();
        let horizon = edges.iter().filter(|&&[a, b]| edges.binary_search(&[b, a]).is_err());
        let orphans = visible.into_iter().flat_map(|face| face.outside);
        add(&mut faces, horizon.map(|&[a, b]| [a, b, apex]), orphans, &grid);
    }
    faces.iter().map(|face| face.corners).collect()
}

fn add(
    faces: &mut Vec<Face>,
    new: impl IntoIterator<Item = [usize; 3]>,
    points: impl Iterator<Item = usize>,
    grid: &[Point],
) {
    let first = faces.len();
    faces.extend(new.into_iter().map(|corners| Face::new(corners, grid)));
    let margin = |face: &Face| {
        let length = face.normal.iter().map(|&it| it as f64 * it as f64).sum::<f64>().sqrt();
        (TOLERANCE * length) as i128
    };
    let margins: Vec<i128> = faces[first..].iter().map(margin).collect();
    for point in points {
        let mut new = faces[first..].iter_mut().zip(&margins);
        if let Some((face, _)) = new.find(|(face, margin)| face.height(point, grid) > **margin) {
            face.outside.push(point);
        }
    }
}

fn snap(points: &[Vec3]) -> Vec<Point> {
    let exact = || points.iter().map(|point| point.as_dvec3() - points[0].as_dvec3());
    let reach = exact().map(|it| it.abs().max_element()).max_by(f64::total_cmp).unwrap_or(1.0);
    exact().map(|it| (it * (STEPS / reach)).to_array().map(|part| part as i128)).collect()
}

impl Face {
    fn new(corners: [usize; 3], grid: &[Point]) -> Self {
        let [u, v] = [1, 2].map(|it| difference(grid[corners[it]], grid[corners[0]]));
        let normal = [(1, 2), (2, 0), (0, 1)].map(|(i, j)| u[i] * v[j] - u[j] * v[i]);
        Self { corners, normal, outside: Vec::new() }
    }

    /// How far a point lies beyond it, times twice its area.
    fn height(&self, point: usize, grid: &[Point]) -> i128 {
        let offset = difference(grid[point], grid[self.corners[0]]);
        (0..3).map(|axis| self.normal[axis] * offset[axis]).sum()
    }
}

fn difference(a: Point, b: Point) -> Point {
    [0, 1, 2].map(|axis| a[axis] - b[axis])
}
