//! Finds the sets of like records in a tree, and lifts them out as tables.

use std::borrow::Cow;

use foldhash::HashMap;
use itertools::Itertools;

use super::flatten::Rows;
use super::tree::{Node, bare};
use super::{MAX_COLUMNS, MIN_PART_PERCENT, grid};
use crate::condense::table::{Cell, Table};

pub const MIN_RECORDS: usize = 3;
const MAX_TABLES: usize = 4;
/// How many records are compared to judge whether they are alike.
const SAMPLE: usize = 200;
/// The share of the bytes at which an inner list's items are the real records.
const INNER_PERCENT: usize = 75;
/// Outer fields are repeated on each inner row. They may grow a table this many times at most.
const MAX_GROWTH: usize = 4;

/// A record, and the column and value that say where it stood.
type Record<'n, 'a> = (Option<(&'static str, Node<'a>)>, &'n Node<'a>);

/// Each table's place in the tree is left marked with its number of rows.
pub fn lift<'a>(root: &mut Node<'a>) -> Vec<Table<'a>> {
    let mut tables = Vec::new();
    // A root that is the set has all the weight, so the common case is spared measuring it.
    if !lift_whole(root, "", &mut tables) {
        let least = root.weight() * MIN_PART_PERCENT / 100;
        lift_children(root, &mut String::new(), least, &mut tables);
    }
    tables
}

fn lift_whole<'a>(node: &mut Node<'a>, path: &str, tables: &mut Vec<Table<'a>>) -> bool {
    let Some(table) = tuples(node, path).or_else(|| objects(node, path)) else { return false };
    *node = Node::Scalar(bare(format!("[{} rows]", table.rows)));
    tables.push(table);
    true
}

fn lift_children<'a>(node: &mut Node<'a>, path: &mut String, least: usize, tables: &mut Vec<Table<'a>>) {
    let outer = path.len();
    let mut visit = |child: &mut Node<'a>, step: &dyn Fn() -> String| {
        if tables.len() < MAX_TABLES && !child.is_scalar() && child.weight() >= least {
            path.push_str(&step());
            if !lift_whole(child, path, tables) {
                lift_children(child, path, least, tables);
            }
            path.truncate(outer);
        }
    };
    let dot = if outer == 0 { "" } else { "." };
    match node {
        Node::Scalar(_) => {}
        Node::List(items) => items.iter_mut().enumerate().for_each(|(at, item)| visit(item, &|| format!("[{at}]"))),
        Node::Map(fields) => fields.iter_mut().for_each(|(key, value)| visit(value, &|| format!("{dot}{key}"))),
    }
}

fn items_path(path: &str) -> String {
    if path.is_empty() { String::new() } else { format!("{path}[]") }
}

/// Lists of scalars, as a table with no header.
fn tuples<'a>(node: &Node<'a>, path: &str) -> Option<Table<'a>> {
    let rows = node.as_list().filter(|rows| rows.len() >= MIN_RECORDS)?;
    let mut table = grid::table([]);
    table.path = items_path(path);
    for row in rows {
        let row = row.as_list().filter(|row| row.len() <= MAX_COLUMNS && row.iter().all(Node::is_scalar))?;
        grid::push(
            &mut table,
            row.iter().map(|item| if let Node::Scalar(cell) = item { Some(cell.clone()) } else { None }),
        );
    }
    (!table.columns.is_empty()).then_some(table)
}

fn objects<'a>(node: &Node<'a>, path: &str) -> Option<Table<'a>> {
    let records = records(node)?;
    let inner = inner_list(&records);
    // Outer fields are named for their list, because inner records often have the same keys.
    let owner = path.rsplit('.').next().filter(|name| (1..40).contains(&name.len())).unwrap_or("parent");
    let mut rows = Rows::default();
    for (label, record) in &records {
        let nested = inner.and_then(|key| nested(record, key));
        let items = nested.map_or(std::slice::from_ref(*record), |(_, items)| items);
        for item in items {
            if let Some((name, value)) = label {
                rows.add("", name, value);
            }
            if let Some((skipped, _)) = nested {
                let outer = record.as_map()?.iter().enumerate().filter(|(at, _)| *at != skipped);
                outer.for_each(|(_, (key, value))| rows.add(owner, key, value));
            }
            rows.add(if inner.is_some() && nested.is_none() { owner } else { "" }, "", item);
            rows.end_row();
        }
    }
    Some(rows.finish(inner.map_or_else(|| items_path(path), |key| format!("{path}[].{key}[]"))))
}

fn records<'n, 'a>(node: &'n Node<'a>) -> Option<Vec<Record<'n, 'a>>> {
    let filled = |node: &'n Node<'a>| node.as_list().filter(|items| !items.is_empty());
    // An empty group keeps a row, so that its label is not lost.
    let members = |node: &'n Node<'a>| filled(node).unwrap_or(std::slice::from_ref(node));
    let key = |key: &Cow<'a, str>| Some(("key", Node::Scalar(Cell { text: key.clone(), is_string: true })));
    let records: Vec<Record<'n, 'a>> = match node {
        Node::List(groups) if groups.iter().all(|group| group.as_list().is_some()) => {
            let label = |at: usize| Some(("group", Node::Scalar(bare((at + 1).to_string()))));
            groups.iter().enumerate().flat_map(|(at, g)| members(g).iter().map(move |item| (label(at), item))).collect()
        }
        Node::List(items) => items.iter().map(|item| (None, item)).collect(),
        Node::Map(fields) if fields.iter().all(|(_, value)| value.as_map().is_some()) => {
            fields.iter().map(|(name, value)| (key(name), value)).collect()
        }
        Node::Map(fields)
            if fields.len() > MAX_TABLES && fields.iter().all(|(k, v)| k.len() < 200 && v.as_list().is_some()) =>
        {
            fields.iter().flat_map(|(name, group)| members(group).iter().map(move |item| (key(name), item))).collect()
        }
        _ => return None,
    };
    // A map's values are more often unrelated sections than a list's items are.
    let shared_percent = if node.as_map().is_some() { 80 } else { 50 };
    are_alike(&records, shared_percent).then_some(records)
}

/// Whether nearly all are objects, and this share of their keys occurs in more than one.
fn are_alike(records: &[Record<'_, '_>], shared_percent: usize) -> bool {
    let objects = || records.iter().filter_map(|(_, record)| record.as_map());
    let mut counts = HashMap::<&str, usize>::default();
    objects().take(SAMPLE).flatten().for_each(|(key, _)| *counts.entry(key).or_default() += 1);
    let shared: usize = counts.values().filter(|count| **count > 1).sum();
    objects().count() >= MIN_RECORDS.max(records.len() * 3 / 4)
        && shared > 0
        && shared * 100 >= counts.values().sum::<usize>() * shared_percent
}

/// The place and the items of a record's list of objects. XML writes a list of one as the object itself.
fn nested<'n, 'a>(record: &'n Node<'a>, key: &str) -> Option<(usize, &'n [Node<'a>])> {
    let (at, (_, value)) = record.as_map()?.iter().find_position(|(name, _)| name == key)?;
    let items = value.as_list().unwrap_or(std::slice::from_ref(value));
    items.first()?.as_map().map(|_| (at, items))
}

/// The key of the list inside the records that holds most of their bytes.
fn inner_list<'n>(records: &[Record<'n, '_>]) -> Option<&'n str> {
    let fields = records.iter().take(SAMPLE).filter_map(|(_, record)| record.as_map()).flatten();
    let lists = fields.filter(|(_, value)| value.as_list().and_then(|items| items.first()?.as_map()).is_some());
    let (key, _) = lists.max_by_key(|(_, list)| list.weight())?;
    let (mut total, mut inner, mut repeated) = (0, 0, 0);
    for (label, record) in records {
        let items = nested(record, key).map_or(&[][..], |(_, items)| items);
        let (all, within) = (record.weight(), items.iter().map(Node::weight).sum::<usize>());
        total += all;
        inner += within;
        repeated += (all - within + label.as_ref().map_or(0, |(_, value)| value.weight())) * items.len();
    }
    (inner * 100 >= total * INNER_PERCENT && repeated <= total * MAX_GROWTH).then_some(key)
}
