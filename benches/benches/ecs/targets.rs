//! What Throng must reach, as ratios to the plain vectors and to the best peer of each row.

use throng_benches::Targets;

use crate::row::Row;
use crate::table::Figures;

pub fn judge(figures: &Figures) -> Targets {
    let mut targets = Targets::default();
    for row in Row::all() {
        let Some(ours) = figures.get(row, "throng") else { continue };
        let peers = ["hecs", "bevy", "flecs"].into_iter().filter_map(|peer| figures.get(row, peer));
        let (name, best) = (row.name(), peers.min_by(f64::total_cmp).expect("each row has a peer"));
        let lead = match row {
            Row::AddRemoveFragment | Row::AddRemoveTag | Row::Toggle | Row::Churn => Some(1.5),
            Row::BulkFragment | Row::BulkTag => Some(10.0),
            _ => None,
        };
        match lead {
            Some(lead) => {
                targets.at_least(&format!("{name}: best peer / throng"), best / ours, lead)
            }
            None => targets.at_most(&format!("{name}: throng / best peer"), ours / best, 1.1),
        }
        let over_vecs = match row {
            Row::IterateSmall | Row::IterateLarge => Some(1.1),
            Row::BatchSpawn | Row::Snapshot | Row::Restore => Some(1.5),
            _ => None,
        };
        if let Some((limit, vecs)) = over_vecs.zip(figures.get(row, "vecs")) {
            targets.at_most(&format!("{name}: throng / vecs"), ours / vecs, limit);
        }
    }
    targets
}
