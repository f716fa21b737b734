//! Measures the model that the `MEMCAR_*` variables name. `TEXTS` names a file with one text a line.

use std::{
    collections::HashSet,
    env, fs,
    sync::Arc,
    time::{Duration, Instant},
};

use itertools::Itertools;

use super::start;
use crate::{
    models::Model,
    recall::vectors::{Vector, Vectors},
};

const QUERIES: usize = 200;

#[tokio::test]
#[ignore = "a measurement"]
async fn speed_of_the_model() {
    let began = Instant::now();
    let model = model().await;
    let (unrelated, paraphrase) = model.scale();
    println!("ready in {:.0?}; cosines from {unrelated:.2} to {paraphrase:.2}", began.elapsed());
    println!("{:?}", model.abilities);
    let texts = texts().into_iter().take(1_000).collect_vec();
    let words = texts.iter().map(|text| text.split(' ').count()).sum::<usize>() / texts.len();
    let (_, median) = timed(&texts[..QUERIES], |text| model.embed_query(text));
    let began = Instant::now();
    let count = model.embed_batch(texts).await.unwrap().len() as f64;
    println!("{words} words: a query takes {median:.2?}; {:.0} texts a second", count / began.elapsed().as_secs_f64());
}

#[tokio::test]
#[ignore = "a measurement"]
async fn the_graph_against_the_scan() {
    let all = embedded_texts().await;
    let (queries, passages) = all.split_at(QUERIES);
    for size in [20_000, 200_000].map(|size| passages.len().min(size)).into_iter().dedup() {
        let mut set = Vectors::default();
        (0..).zip(&passages[..size]).for_each(|(id, vector)| set.insert(id, vector));
        let search = |set: &Vectors, k| timed(queries, |query| set.nearest(query, k, |_| true));
        let scans = [10, 50, 100].map(|k| (k, search(&set, k)));
        let began = Instant::now();
        set.install(set.graph_job().run());
        println!("{size} passages: graph built in {:.0?}, {} MB in all", began.elapsed(), set.bytes() / 1_000_000);
        for (k, (exact, scan)) in scans {
            let (found, graph) = search(&set, k);
            let top_ten = |hits: &Vec<(u32, f32)>| hits[..10].iter().map(|hit| hit.0).collect::<HashSet<_>>();
            let shared: usize = exact.iter().zip(&found).map(|(a, b)| (&top_ten(a) & &top_ten(b)).len()).sum();
            let recall = shared as f64 / (10 * QUERIES) as f64;
            println!("  best {k}: scan {scan:.2?}, with the graph {graph:.2?}, {recall:.3} of the exact top ten");
        }
    }
}

async fn model() -> Arc<Model> {
    let embedder = start(&[]);
    embedder.settled().await;
    embedder.model().unwrap_or_else(|| panic!("{:?}", embedder.status()))
}

/// Distinct, and shuffled so that the queries and every size are samples of the same texts.
fn texts() -> Vec<String> {
    let file = fs::read_to_string(env::var("TEXTS").expect("TEXTS names a file")).unwrap();
    let mut texts = file.lines().unique().map(String::from).collect_vec();
    fastrand::Rng::with_seed(1).shuffle(&mut texts);
    texts
}

/// Embedding takes minutes, so the vectors are kept for the next run.
async fn embedded_texts() -> Vec<Vector> {
    let (model, texts) = (model().await, texts());
    let name = format!("memcar-{:x}-{}.vectors", model.id(), crate::text::Digest::of(&texts).short());
    let kept = env::temp_dir().join(name);
    if !kept.exists() {
        let vectors = model.embed_batch(texts).await.unwrap();
        let vectors = vectors.iter().flatten().map(|vector| serde_bytes::ByteBuf::from(vector.to_bytes()));
        fs::write(&kept, rmp_serde::to_vec(&vectors.collect_vec()).unwrap()).unwrap();
    }
    let vectors: Vec<serde_bytes::ByteBuf> = rmp_serde::from_slice(&fs::read(kept).unwrap()).unwrap();
    vectors.iter().filter_map(|bytes| Vector::from_bytes(bytes)).collect()
}

/// The results, and the median time for one.
fn timed<I, T>(inputs: &[I], work: impl Fn(&I) -> T) -> (Vec<T>, Duration) {
    let time = |input| {
        let began = Instant::now();
        (work(input), began.elapsed())
    };
    let (results, mut times): (Vec<_>, Vec<_>) = inputs.iter().map(time).unzip();
    (results, *times.select_nth_unstable(inputs.len() / 2).1)
}
