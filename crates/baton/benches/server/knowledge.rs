//! A knowledge base is indexed, searched, and changed in one document.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use fastrand::Rng;
use serde_json::Value;

use crate::server::Server;
use crate::{Model, Spread, timed};

const WORDS_ON_A_PAGE: usize = 500;
const VOCABULARY: f64 = 100_000.0;
const COMMON: [&str; 8] = ["the", "of", "and", "to", "in", "is", "that", "with"];

/// As in prose, a word is about half as frequent as one of half its rank.
fn word(random: &mut Rng) -> String {
    let mut rank = VOCABULARY.powf(random.f64()) as usize;
    if let Some(common) = COMMON.get(rank - 1) {
        return (*common).to_owned();
    }
    let mut word = String::new();
    while rank > 0 {
        word.push(b"bcdfghklmnprstvw"[rank % 16].into());
        word.push(b"aeiou"[rank / 16 % 5].into());
        rank /= 80;
    }
    word + "nt"
}

fn words(random: &mut Rng, count: usize, between: &str) -> String {
    let words: Vec<_> = (0..count).map(|_| word(random)).collect();
    words.join(between)
}

pub async fn index_and_search() -> Result<()> {
    for pages in [1_000, 10_000] {
        let (server, mut random) = (
            Server::start_fresh(&Model::start().await?).await?,
            Rng::with_seed(1),
        );
        let folder = server.agents().join("knowledge/pages");
        std::fs::create_dir_all(&folder)?;
        for number in 0..pages {
            let sentences = (0..WORDS_ON_A_PAGE / 20).map(|_| words(&mut random, 20, " ") + ". ");
            std::fs::write(
                folder.join(format!("{number}.txt")),
                sentences.collect::<String>(),
            )?;
        }
        // A file that has only just been written is looked at twice.
        tokio::time::sleep(Duration::from_millis(2500)).await;
        let search = async |query: &str| {
            let found = server
                .open(&format!("/api/knowledge/pages/search?query={query}"))
                .await?;
            ensure!(
                found.json::<Value>().await?["hits"][0].is_object(),
                "nothing has `{query}`"
            );
            Ok(())
        };
        let start = Instant::now();
        search("the").await?;
        let indexing = start.elapsed().as_secs_f64();
        let searches = timed(500, async || search(&words(&mut random, 8, "+")).await).await?;
        let mut after_a_rest = Vec::new();
        for _ in 0..9 {
            tokio::time::sleep(Duration::from_secs(2)).await;
            let start = Instant::now();
            search(&words(&mut random, 8, "+")).await?;
            after_a_rest.push(start.elapsed());
        }
        println!(
            "{pages} files: a search after a rest, which lists them: {}",
            Spread(after_a_rest)
        );
        std::fs::write(folder.join("0.txt"), "A walrus.")?;
        let start = Instant::now();
        server.get("/api/knowledge/pages").await?;
        search("walrus").await?;
        println!(
            "{pages} pages: indexed in {indexing:.1} s; a search of eight words: {searches}; a changed page is found after {} ms; the server's peak is {:.0} MB",
            start.elapsed().as_millis(),
            server.megabytes("VmHWM")?
        );
    }
    Ok(())
}
