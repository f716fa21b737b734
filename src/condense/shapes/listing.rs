//! Lists of paths, flat or drawn as a tree. Unasked, the upper levels matter, and a sample from every folder.

use std::hash::BuildHasher;

use super::{Sample, Shape, commonest};
use crate::condense::{ask::Ask, outline::Outline};

pub const SHAPE: Shape = Shape { fits, read };

const BRANCHES: [char; 9] = ['│', '├', '└', '─', '┬', '|', '`', ' ', '\u{a0}'];

fn is_drawn(line: &str) -> bool {
    ["├─", "└─", "|-- ", "`-- "].iter().any(|branch| line.contains(branch))
}

fn fits(sample: &Sample) -> bool {
    let is_path = |line: &str| {
        line.contains(['/', '.']) && !line.contains([':', '=', '{', '<', ',']) && line.split(' ').count() <= 2
    };
    sample.share(is_drawn) > 0.8 || sample.share(is_path) > 0.85
}

fn read(outline: &mut Outline, ask: &Ask) {
    let depth_drawn = |line: &str| line.chars().take_while(|c| BRANCHES.contains(c) || *c == '-').count();
    outline.nest_by_indentation(depth_drawn);
    let (mut folders, mut endings) = (Vec::new(), Vec::new());
    for at in 0..outline.units.len() {
        let (line, unit) = (outline.line(at), &mut outline.units[at]);
        let (folder, name) = line.trim_end_matches('/').rsplit_once('/').unwrap_or(("", line));
        let ending = name.rfind('.').filter(|&dot| dot + 1 < name.len()).map(|dot| &name[dot..]);
        unit.worth = 1.0 / (1.0 + (folder.matches('/').count() + depth_drawn(line) / 4) as f32);
        unit.kind =
            ending.map_or(0, |ending| foldhash::fast::FixedState::default().hash_one((folder, unit.parent, ending)));
        folders.extend(Some(folder).filter(|folder| !folder.is_empty()));
        endings.extend(ending);
    }
    let counts = [("by ending", commonest(endings.into_iter())), ("by folder", commonest(folders.into_iter()))];
    outline.description = format!("{} lines", outline.units.len());
    outline.description.extend(
        counts.iter().filter(|(_, (kinds, _))| *kinds > 0).map(|(by, (_, counts))| format!("; {by}: {counts}")),
    );
    outline.spill = 0.05;
    super::report::favour_the_largest(outline, ask);
}
