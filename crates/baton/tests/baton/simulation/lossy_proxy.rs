//! Passes a replica's connections on to PostgreSQL, and drops notifications without a sign.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use tokio::io::{AsyncReadExt, AsyncWriteExt, BufReader, BufWriter};
use tokio::net::{TcpListener, TcpStream};

/// The first byte of a NotificationResponse.
const NOTIFICATION: u8 = b'A';

pub struct LossyProxy {
    pub url: String,
    counts: Arc<Counts>,
}

#[derive(Default)]
struct Counts {
    to_lose: AtomicU64,
    lost: AtomicU64,
}

impl LossyProxy {
    pub async fn start(url: &str) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let database = url.split(['@', '/']).nth(3).unwrap().to_owned();
        let own = listener.local_addr().unwrap().to_string();
        let proxy = Self {
            url: url.replace(&database, &own) + "?sslmode=disable",
            counts: Arc::default(),
        };
        let counts = proxy.counts.clone();
        tokio::spawn(async move {
            while let Ok((replica, _)) = listener.accept().await {
                tokio::spawn(pass_on(replica, database.clone(), counts.clone()));
            }
        });
        proxy
    }

    /// Drops this many of the next notifications.
    pub fn lose(&self, count: u64) {
        self.counts.to_lose.fetch_add(count, Relaxed);
    }

    pub fn lost(&self) -> u64 {
        self.counts.lost.load(Relaxed)
    }
}

async fn pass_on(
    mut replica: TcpStream,
    database: String,
    counts: Arc<Counts>,
) -> std::io::Result<()> {
    let mut database = TcpStream::connect(database).await?;
    replica.set_nodelay(true)?;
    database.set_nodelay(true)?;
    let ((mut requests, back), (replies, mut forth)) = (replica.split(), database.split());
    let (mut replies, mut back) = (BufReader::new(replies), BufWriter::new(back));
    let filtering = async {
        loop {
            // A message is its kind, and then a length that counts its own four bytes.
            let (kind, length) = (replies.read_u8().await?, replies.read_u32().await?);
            let mut body = vec![0; length as usize - 4];
            replies.read_exact(&mut body).await?;
            let one_less = |count: u64| count.checked_sub(1);
            if kind == NOTIFICATION
                && counts
                    .to_lose
                    .fetch_update(Relaxed, Relaxed, one_less)
                    .is_ok()
            {
                counts.lost.fetch_add(1, Relaxed);
            } else {
                back.write_all(&[&[kind][..], &length.to_be_bytes(), &body].concat())
                    .await?;
            }
            if replies.buffer().is_empty() {
                back.flush().await?;
            }
        }
    };
    tokio::select! {
        copied = tokio::io::copy(&mut requests, &mut forth) => copied.map(drop),
        filtered = filtering => filtered,
    }
}
