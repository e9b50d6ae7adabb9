//! Runs a workflow inside another program: `cargo run -p baton-runtime --example embed`.

use baton_runtime::*;

struct Shouting;

#[async_trait]
impl Models for Shouting {
    async fn complete(&self, request: &ModelRequest, _: OnText<'_>) -> Result<Reply, String> {
        let text = request
            .messages
            .last()
            .ok_or("no input")?
            .text
            .to_uppercase();
        Ok(Reply {
            text,
            ..Reply::default()
        })
    }
}

struct Length;

#[async_trait]
impl Function for Length {
    fn describe(&self) -> ToolInfo {
        ToolInfo {
            name: "length".into(),
            ..ToolInfo::default()
        }
    }

    async fn call(&self, arguments: &Arguments) -> Result<String, String> {
        let text = arguments.get("text").and_then(|text| text.as_str());
        Ok(text.ok_or("no text")?.len().to_string())
    }
}

async fn welcome() -> anyhow::Result<Report> {
    let mut services = Services::new(Shouting).with_function(Length);
    services.policy.enabled.push(CallClass::Function);
    let mut files = read_folder(concat!(env!("CARGO_MANIFEST_DIR"), "/examples").as_ref());
    files.push(SourceFile::new("Herald", "instructions: Be loud."));
    let library = Library::new(files, services.policy.clone(), Env::new());
    let workflow = library
        .entry("embed")
        .ok_or(anyhow::anyhow!("no such file"))?;
    let launched = library.launch(workflow, Launch::default());
    let (run, _) = launched.map_err(|problems| anyhow::anyhow!("{problems:?}"))?;

    let mut driver = Driver::new(run, services.into(), |event: &Event| println!("{event:?}"));
    driver.drive().await?;
    while let Some(question) = driver.run().questions().pop() {
        driver.answer(&question.key, "team").await?;
        driver.drive().await?;
    }
    Ok(driver.run().report())
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    println!("{:?}", welcome().await?.messages);
    Ok(())
}

#[tokio::test]
async fn greets() {
    assert_eq!(
        welcome().await.unwrap().messages,
        ["WELCOME, TEAM OF 4 LETTERS"]
    );
}
