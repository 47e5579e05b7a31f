//! All that a tile's directions are computed from, besides the costs.

use super::bytes::Code;
use super::tile::CellSet;
use crate::Cell;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Seeds {
    /// The tile has a line of sight to this goal.
    LineOfSight(Cell),
    Border(Border),
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Border {
    /// The fixed-point cost to the goal at each node and at its twin.
    pub costs: Vec<[u32; 2]>,
    /// The cells where routes end.
    pub ends: CellSet,
    /// Whether a goal is in this tile.
    pub has_goal: bool,
    /// For each adjacent tile that holds a goal: that side, and the cost to the goal from each cell across it. So close
    /// to a goal, costs curve too sharply to be interpolated between nodes.
    pub by_goal: Vec<(u8, Vec<u32>)>,
}

/// Neighbouring costs are similar, so they are written as zigzag-coded differences. Most then take one or two bytes.
impl Code for Seeds {
    fn put(&self, output: &mut Vec<u8>) {
        match self {
            Self::LineOfSight(goal) => (0_u8, *goal).put(output),
            Self::Border(Border { costs, ends, has_goal, by_goal }) => {
                (1_u8, (*ends, costs.len() as u32)).put(output);
                u8::from(*has_goal).put(output);
                by_goal.put(output);
                let mut last = 0;
                for &cost in costs.as_flattened() {
                    let change = cost.wrapping_sub(last).cast_signed();
                    (change << 1 ^ change >> 31).cast_unsigned().put(output);
                    last = cost;
                }
            }
        }
    }

    fn take(input: &mut &[u8]) -> Option<Self> {
        if u8::take(input)? == 0 {
            return Cell::take(input).map(Self::LineOfSight);
        }
        let (ends, count) = <(CellSet, u32)>::take(input)?;
        let (has_goal, by_goal) = (u8::take(input)? != 0, Code::take(input)?);
        let mut last = 0_u32;
        let mut next = || {
            let folded = u32::take(input)?;
            last = last.wrapping_add(folded >> 1 ^ (folded & 1).wrapping_neg());
            Some(last)
        };
        let costs = (0..count).map(|_| Some([next()?, next()?])).collect::<Option<_>>()?;
        Some(Self::Border(Border { costs, ends, has_goal, by_goal }))
    }
}
