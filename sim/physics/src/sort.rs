//! A stable sort that is compiled once. The standard sort is compiled again for each type and each comparison,
//! which costs much build time and gains nothing on short or rarely sorted lists.

use std::cmp::Ordering;

/// Gives the same order as `slice::sort_by`.
pub fn sort_by<T>(values: &mut [T], compare: impl Fn(&T, &T) -> Ordering) {
    fn sorted_indices(count: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
        let mut indices: Vec<usize> = (0..count).collect();
        indices.sort_by(|&a, &b| compare(a, b));
        indices
    }
    if values.is_sorted_by(|a, b| compare(a, b).is_le()) {
        return;
    }
    let mut sources = sorted_indices(values.len(), &|a, b| compare(&values[a], &values[b]));
    for at in 0..values.len() {
        // A value from an earlier position has been swapped away. Follow it to where it is now.
        while sources[at] < at {
            sources[at] = sources[sources[at]];
        }
        values.swap(at, sources[at]);
    }
}

#[test]
fn the_order_is_that_of_the_standard_stable_sort() {
    for count in 0..200_u64 {
        let mut ours: Vec<_> = (0..count).map(|at| (at * at * (count + 7) % 31, at)).collect();
        let mut standard = ours.clone();
        sort_by(&mut ours, |a, b| a.0.cmp(&b.0));
        standard.sort_by_key(|it| it.0);
        assert_eq!(ours, standard);
    }
}
