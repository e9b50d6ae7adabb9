//! Empty databases on the PostgreSQL server that `cargo xtask test` starts.

use sqlx::{AssertSqlSafe, Connection, PgConnection};

/// Gives its URL.
pub async fn postgres() -> String {
    let server = std::env::var("BATON_TEST_POSTGRES").expect("run this with `cargo xtask rust`");
    let name = format!("test_{}", fastrand::u64(..));
    execute(
        &format!("{server}/postgres"),
        &format!("CREATE DATABASE {name}"),
    )
    .await;
    format!("{server}/{name}")
}

pub async fn execute(url: &str, sql: &str) {
    let mut db = PgConnection::connect(url).await.unwrap();
    let query = sqlx::raw_sql(AssertSqlSafe(sql));
    query.execute(&mut db).await.unwrap();
}

/// The one number that the query gives.
pub async fn number(url: &str, sql: &str) -> i64 {
    let mut db = PgConnection::connect(url).await.unwrap();
    let query = sqlx::query_scalar(AssertSqlSafe(sql));
    query.fetch_one(&mut db).await.unwrap()
}
