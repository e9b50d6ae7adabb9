//! A CSV is uploaded, read, filtered, written and downloaded.

use std::time::Instant;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use crate::Model;
use crate::server::Server;

const WORKFLOW: &str = "
inputs: {orders: file}
actions:
- {kind: ReadFile, file: =Workflow.Inputs.orders, as: table, variable: Local.rows}
- {kind: WriteFile, name: large.csv, content: '=Filter(Local.rows, Amount >= 500)'}";

fn form(rows: usize) -> String {
    let row = |number: usize| {
        let (customer, amount, day) = (number % 977, number % 1000, number % 28 + 1);
        format!("{number},Customer {customer},Tromsø,{amount}.25,2031-03-{day:02}\n")
    };
    let rows: String = (0..rows).map(row).collect();
    format!(
        "--edge\r\nContent-Disposition: form-data; name=\"file\"; filename=\"orders.csv\"\r\n\r\n\
         Order,Customer,City,Amount,Due\n{rows}\r\n--edge--\r\n"
    )
}

pub async fn filter_a_csv() -> Result<()> {
    for rows in [10_000, 100_000] {
        let server = Server::start_fresh(&Model::start().await?).await?;
        server.write_file("orders", WORKFLOW)?;
        let (form, start) = (form(rows), Instant::now());
        let request = server.posting("/api/uploads").body(form);
        let request = request.header("content-type", "multipart/form-data; boundary=edge");
        let upload: Value = request.send().await?.error_for_status()?.json().await?;
        let job = json!({"workflow": "orders", "inputs": {"orders": {"upload": upload["id"]}}});
        let run = server.post("/api/runs", job).await?;
        let run = format!("/api/runs/{}", run["id"].as_str().context("no run")?);
        let events = server.open(&format!("{run}/events")).await?.text().await?;
        let id = events
            .split("\"Id\":\"")
            .last()
            .and_then(|rest| rest.split('"').next());
        let file = format!("{run}/files/{}", id.context("no file")?);
        let lines = server.open(&file).await?.text().await?.lines().count();
        let time = start.elapsed().as_secs_f64();
        ensure!(lines == rows / 2 + 1, "{lines} lines came back");
        println!(
            "a CSV of {rows} rows, from upload to download: {time:.2} s; the server's peak is {:.0} MB",
            server.megabytes("VmHWM")?
        );
    }
    Ok(())
}
