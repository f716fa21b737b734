//! Seeded properties of vectors and of their index.

use std::collections::BTreeMap;

use fastrand::Rng;

use super::{GRAPH_FROM, MIN_BEAM, Vector, Vectors};

fn floats(rng: &mut Rng, dimensions: usize) -> Vec<f32> {
    (0..dimensions).map(|_| rng.f32() - 0.5).collect()
}

fn vector(rng: &mut Rng) -> Vector {
    Vector::from_floats(&floats(rng, 12)).unwrap()
}

fn filled(rng: &mut Rng, size: usize) -> Vectors {
    let mut set = Vectors::default();
    (0..size as u32).for_each(|id| set.insert(id, &vector(rng)));
    set
}

/// What `nearest` does once the graph is large enough to pay, which would take a test long to build.
fn by_graph(set: &Vectors, query: &Vector, k: usize, admits: impl Fn(u32) -> bool) -> Option<Vec<(u32, f32)>> {
    set.nearest_by_graph(set.graph.as_ref()?, MIN_BEAM, query, k, &admits)
}

#[test]
fn one_byte_a_dimension_keeps_the_cosine() {
    let mut rng = Rng::with_seed(1);
    let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
    for _ in 0..200 {
        let dimensions = rng.usize(100..1_600);
        let (a, b) = (floats(&mut rng, dimensions), floats(&mut rng, dimensions));
        let exact = dot(&a, &b) / (dot(&a, &a) * dot(&b, &b)).sqrt();
        let (a, b) = (Vector::from_floats(&a).unwrap(), Vector::from_floats(&b).unwrap());
        assert!((a.cosine(&b) - exact).abs() < 0.005);
        assert!((0.9999..=1.0).contains(&a.cosine(&a)));
        assert_eq!(Vector::from_bytes(&a.to_bytes()), Some(a));
    }
}

#[test]
fn numbers_without_a_direction_are_no_vector() {
    for floats in [&[][..], &[0.0, 0.0], &[1.0, f32::NAN], &[f32::INFINITY]] {
        assert_eq!(Vector::from_floats(floats), None);
    }
    assert_eq!(Vector::from_bytes(&[]), None);
    assert_eq!(Vector::from_bytes(&vec![0x80; 1 << 20]), None);
}

#[test]
fn any_history_answers_like_a_plain_map() {
    for seed in 0..10 {
        let mut rng = Rng::with_seed(seed);
        // Few distinct vectors, so that ties are common.
        let choices: Vec<_> = (0..40).map(|_| vector(&mut rng)).collect();
        let (mut set, mut map) = (Vectors::default(), BTreeMap::new());
        for step in 0..6_000 {
            let (id, vector) = (rng.u32(..1_500), &choices[rng.usize(..choices.len())]);
            if rng.u8(..4) == 0 {
                set.remove(id);
                map.remove(&id);
            } else {
                set.insert(id, vector);
                map.insert(id, vector);
            }
            let id = rng.u32(..1_600);
            assert_eq!(set.get(id).as_ref(), map.get(&id).copied());
            assert_eq!(set.similarity(id, vector), map.get(&id).map(|stored| stored.cosine(vector)));
            if step % 100 == 0 {
                let (k, one_in) = (rng.usize(..60), rng.u32(1..50));
                let admitted = map.iter().filter(|(id, _)| *id % one_in == 0);
                let mut expected: Vec<_> = admitted.map(|(&id, stored)| (id, stored.cosine(vector))).collect();
                expected.sort_by(|a, b| b.1.total_cmp(&a.1));
                expected.truncate(k);
                assert_eq!(set.nearest(vector, k, |id| id % one_in == 0), expected);
            }
        }
    }
}

#[test]
fn a_graph_honours_what_changed_while_it_was_built() {
    let mut rng = Rng::with_seed(2);
    let mut set = filled(&mut rng, 2_000);
    let job = set.graph_job();
    (0..300).for_each(|id| set.remove(id));
    (1_800..2_300).for_each(|id| set.insert(id, &vector(&mut rng)));
    set.install(job.run());
    let mut found = 0;
    for query in (0..100).map(|_| vector(&mut rng)) {
        let (exact, near) = (set.nearest(&query, 10, |_| true), by_graph(&set, &query, 10, |_| true).unwrap());
        assert!(near.iter().all(|&(id, cosine)| set.similarity(id, &query) == Some(cosine)));
        found += near.iter().filter(|hit| exact.contains(hit)).count();
        assert_eq!(by_graph(&set, &query, 10, |id| id % 100 == 0), None, "a selective filter goes to the scan");
    }
    assert!(found >= 980, "{found}");
}

#[test]
fn identical_vectors_are_all_found() {
    let mut rng = Rng::with_seed(3);
    let (mut set, twin) = (filled(&mut rng, 500), vector(&mut rng));
    (500..900).for_each(|id| set.insert(id, &twin));
    set.install(set.graph_job().run());
    set.remove(500);
    let found = by_graph(&set, &twin, 3, |id| id == 500 || id > 890).unwrap();
    assert_eq!(found.iter().map(|hit| hit.0).collect::<Vec<_>>(), [891, 892, 893]);
}

#[test]
fn a_graph_of_other_rows_is_not_installed() {
    let mut rng = Rng::with_seed(4);
    let (mut set, mut reloaded) = (filled(&mut rng, 100), filled(&mut rng, 10));
    reloaded.install(set.graph_job().run());
    let job = set.graph_job();
    (0..90).for_each(|id| set.remove(id));
    set.install(job.run());
    assert!(set.graph.is_none() && reloaded.graph.is_none());
}

#[test]
fn a_graph_is_wanted_for_a_large_set_that_fits_and_has_none_coming() {
    let mut rng = Rng::with_seed(5);
    let mut set = filled(&mut rng, GRAPH_FROM - 1);
    assert!(!set.wants_graph(usize::MAX));
    set.insert(GRAPH_FROM as u32, &vector(&mut rng));
    assert!(set.wants_graph(usize::MAX) && !set.wants_graph(2 * set.bytes()));
    let job = set.graph_job();
    assert!(!set.wants_graph(usize::MAX));
    drop(job);
    assert!(set.wants_graph(usize::MAX));
}
