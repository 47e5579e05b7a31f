//! Small groups, against the model.

use std::ops::Range;

use throng_crowd::Method;
use throng_crowd::gpu::{Ball, Groups};
use throng_math::{Vec2, Vec3, vec2};

use crate::{GPU, TOLERANCE, TestPoint, model, moved_to, scatter};

/// Groups of every size, all in the same place; and the indices of each.
fn heaps<P: TestPoint>(extent: P) -> (Vec<Ball<P>>, Vec<u8>, Vec<Range<usize>>) {
    let (sizes, mut end) = ((0..=16).cycle().take(100).collect::<Vec<u8>>(), 0);
    let span = |&size: &u8| {
        end += usize::from(size);
        end - usize::from(size)..end
    };
    let spans = sizes.iter().map(span).collect();
    (scatter(1, end, extent), sizes, spans)
}

fn follow_jacobi<P: TestPoint>(extent: P) {
    let (mut groups, mut after) = (Groups::new(&GPU, Method::Jacobi).unwrap(), Vec::new());
    let (balls, sizes, spans) = heaps(extent);
    let mut before = balls.clone();
    for iterations in 1..=4 {
        groups.solve(&balls, &sizes, iterations, &mut after).unwrap();
        let check =
            |span: &Range<usize>| model::check_jacobi(&before[span.clone()], &after[span.clone()]);
        assert!(spans.iter().map(check).sum::<usize>() > 100);
        before = moved_to(&balls, &after);
    }
}

fn follow_gauss_seidel<P: TestPoint>(extent: P) {
    let (mut groups, mut after) = (Groups::new(&GPU, Method::GaussSeidel).unwrap(), Vec::new());
    let (balls, sizes, spans) = heaps(extent);
    groups.upload(&balls, &sizes).unwrap();
    for (iterations, in_all) in [(1, 1), (3, 4)] {
        groups.step(iterations).and_then(|()| groups.read(&mut after)).unwrap();
        for span in &spans {
            model::check_gauss_seidel(&balls[span.clone()], in_all, &after[span.clone()]);
        }
    }
    let moved = balls.iter().zip(&after).filter(|&(ball, &to)| ball.position() != to).count();
    assert!(moved > balls.len() / 3, "only {moved} moved");
}

#[test]
#[ignore = "needs a GPU adapter"]
fn each_jacobi_iteration_is_the_models() {
    follow_jacobi(Vec2::splat(2.5));
    follow_jacobi(Vec3::splat(1.5));
}

#[test]
#[ignore = "needs a GPU adapter"]
fn gauss_seidel_is_the_models() {
    follow_gauss_seidel(Vec2::splat(2.5));
    follow_gauss_seidel(Vec3::splat(1.5));
}

#[test]
#[ignore = "needs a GPU adapter"]
fn more_pairs_than_fit_in_one_row_of_workgroups_all_part() {
    const PAIRS: usize = 65_537;
    let (balls, mut after) = (vec![Ball::new(vec2(1.0, 2.0), 0.25, 1.0); 2 * PAIRS], Vec::new());
    for method in [Method::Jacobi, Method::GaussSeidel] {
        Groups::new(&GPU, method).unwrap().solve(&balls, &[2; PAIRS], 1, &mut after).unwrap();
        let is_parted = |[a, b]: &&[Vec2; 2]| (a.distance(*b) - 0.5).abs() < TOLERANCE;
        assert_eq!(after.as_chunks().0.iter().filter(is_parted).count(), PAIRS);
    }
}
