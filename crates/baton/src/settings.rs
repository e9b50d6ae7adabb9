//! The settings in the environment.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use baton_api::{Cost, ModelProtocol};
use baton_app::Database;
use baton_connect::mail::Mailer;
use baton_connect::models::ModelConfig;
use baton_connect::oidc::Provider;
use baton_connect::web::Connection;
use baton_connect::{Integrations, Settings};
use baton_lang::CallClass;
use url::Url;

/// An empty variable counts as unset.
pub fn text(name: &str) -> Option<String> {
    Some(std::env::var(name).ok()?.trim().to_owned()).filter(|value| !value.is_empty())
}

pub fn list(name: &str) -> Vec<String> {
    text(name)
        .unwrap_or_default()
        .split(',')
        .map(str::trim)
        .filter(|item| !item.is_empty())
        .map(str::to_owned)
        .collect()
}

pub fn positive(name: &str) -> Result<Option<u64>> {
    let parse = |value: String| {
        value
            .parse()
            .ok()
            .filter(|number| *number > 0)
            .with_context(|| format!("{name} must be a whole number above 0, not `{value}`"))
    };
    text(name).map(parse).transpose()
}

pub fn seconds(name: &str) -> Result<Option<Duration>> {
    let parse = |value: String| {
        let count: u32 = (value.parse().ok())
            .with_context(|| format!("{name} must be a whole number of seconds, not `{value}`"))?;
        Ok(Duration::from_secs(count.into()))
    };
    text(name).map(parse).transpose()
}

/// Its origin. Baton's pages and routes have no prefix, so a path is refused.
pub fn public_url() -> Result<Option<Url>> {
    let parse = |value: String| {
        let is_origin = |url: &Url| ["http", "https"].contains(&url.scheme()) && url.path() == "/";
        (value.parse().ok().filter(is_origin)).with_context(|| {
            format!("BATON_PUBLIC_URL must be an address with no path, such as https://baton.example.com, not `{value}`")
        })
    };
    text("BATON_PUBLIC_URL").map(parse).transpose()
}

pub fn single_sign_on(public_url: Option<&str>) -> Result<Option<Provider>> {
    let [issuer, client_id, client_secret] =
        ["ISSUER", "CLIENT_ID", "CLIENT_SECRET"].map(|name| text(&format!("BATON_OIDC_{name}")));
    match (issuer, client_id, public_url) {
        (None, None, _) => Ok(None),
        (Some(issuer), Some(client_id), Some(origin)) => {
            let redirect = format!("{origin}{}", baton_server::CALLBACK);
            let provider = Provider::new(issuer, client_id, client_secret, redirect);
            let mut provider = provider.context("BATON_OIDC_ISSUER must be an address")?;
            provider.trusts_emails = is_on("BATON_OIDC_TRUST_EMAIL")?;
            Ok(Some(provider))
        }
        _ => bail!(
            "single sign-on needs all of BATON_OIDC_ISSUER, BATON_OIDC_CLIENT_ID and BATON_PUBLIC_URL"
        ),
    }
}

fn mailer() -> Result<Option<Arc<Mailer>>> {
    let Some(url) = text("BATON_SMTP_URL") else {
        return Ok(None);
    };
    let from = text("BATON_MAIL_FROM").context("BATON_SMTP_URL needs BATON_MAIL_FROM")?;
    let mailer = Mailer::new(&url, &from, &list("BATON_MAIL_ALLOWED_DOMAINS"))?;
    Ok(Some(mailer.into()))
}

pub fn max_steps() -> Result<Option<u64>> {
    positive("WORKFLOW_MAX_ITERATIONS")
}

fn is_on(name: &str) -> Result<bool> {
    match text(name)
        .map(|value| value.to_ascii_lowercase())
        .as_deref()
    {
        Some("true" | "1" | "yes" | "on") => Ok(true),
        None | Some("false" | "0" | "no" | "off") => Ok(false),
        Some(other) => bail!("{name} must be true or false, not `{other}`"),
    }
}

pub fn data_dir(given: Option<&Path>) -> PathBuf {
    let own = || dirs::data_dir().map_or(".baton".into(), |folder| folder.join("baton"));
    given
        .map(Path::to_owned)
        .or_else(|| text("BATON_DATA_DIR").map(PathBuf::from))
        .unwrap_or_else(own)
}

/// Only its owner may enter it, as the database holds everything that people have said.
pub fn make_data_dir(path: &Path) -> Result<()> {
    let mut builder = std::fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    let made = builder.recursive(true).create(path);
    made.with_context(|| format!("the data folder {} cannot be made", path.display()))
}

pub fn mcp_file(data_dir: &Path) -> PathBuf {
    text("MCP_CONFIG_FILE").map_or_else(|| data_dir.join("mcp.json"), PathBuf::from)
}

/// Where a server has its workflows and agents.
pub enum AgentsFolder {
    None,
    Chosen(PathBuf),
    Default(PathBuf),
}

pub fn agents_folder(given: Option<PathBuf>, data_dir: &Path) -> AgentsFolder {
    match given.or_else(|| std::env::var_os("DECLARATIVE_AGENTS_DIR").map(PathBuf::from)) {
        Some(folder) if folder.as_os_str().is_empty() => AgentsFolder::None,
        Some(folder) => AgentsFolder::Chosen(folder),
        None => AgentsFolder::Default(data_dir.join("agents")),
    }
}

pub fn database(data_dir: &Path) -> Result<Database> {
    let Some(url) = text("DATABASE_URL") else {
        return Ok(Database::Sqlite(data_dir.join("baton.db")));
    };
    let (scheme, rest) = url.split_once(':').unwrap_or_default();
    let path = rest
        .trim_start_matches("//")
        .split('?')
        .next()
        .unwrap_or("");
    match scheme {
        "postgres" | "postgresql" => Ok(Database::Postgres(url)),
        "sqlite" if !["", ":memory:"].contains(&path) => Ok(Database::Sqlite(path.into())),
        _ => bail!(
            "DATABASE_URL must name a SQLite file, as in sqlite:///srv/baton.db, or start with postgres://"
        ),
    }
}

/// Where `run` and `check` look for the agents and workflows that a file names.
pub fn agents_dir(given: Option<&Path>, path: &Path) -> PathBuf {
    let own = || {
        if path.is_dir() {
            path
        } else {
            path.parent()
                .filter(|folder| *folder != "")
                .unwrap_or(Path::new("."))
        }
        .to_owned()
    };
    given
        .map(Path::to_owned)
        .or_else(|| text("DECLARATIVE_AGENTS_DIR").map(PathBuf::from))
        .unwrap_or_else(own)
}

/// With the connections of the server that has the same settings, if steps may use any.
pub fn integrations_of_a_command() -> Result<Integrations> {
    let integrations = integrations(data_dir(None))?;
    let Settings {
        enabled, data_dir, ..
    } = integrations.settings();
    if enabled.contains(&CallClass::Http) {
        // On a thread of its own, as the command may have a runtime or none.
        let read = std::thread::scope(|scope| scope.spawn(|| read_connections(data_dir)).join());
        match read.unwrap_or_else(|panic| std::panic::resume_unwind(panic)) {
            Ok(connections) => integrations.web.connections.replace(connections),
            // A workflow that names none needs no database.
            Err(error) => writeln!(
                std::io::stderr(),
                "The connections cannot be read: {error:#}"
            )?,
        }
    }
    Ok(integrations)
}

#[tokio::main(flavor = "current_thread")]
async fn read_connections(data_dir: &Path) -> Result<Vec<Connection>> {
    let database = database(data_dir)?;
    let reading = tokio::time::timeout(
        Duration::from_secs(5),
        baton_app::read_connections(&database),
    );
    Ok(reading.await.context("the database does not answer")??)
}

fn price(name: &str) -> Result<Option<Cost>> {
    let refusal = || format!("{name} must be the price of a million tokens, such as 0.4");
    (text(name).map(|text| Cost::parse(&text).with_context(refusal))).transpose()
}

pub fn integrations(data_dir: PathBuf) -> Result<Integrations> {
    let (input_price, output_price) = (price("OPENAI_INPUT_PRICE")?, price("OPENAI_OUTPUT_PRICE")?);
    if input_price.is_some() != output_price.is_some() {
        bail!("set both OPENAI_INPUT_PRICE and OPENAI_OUTPUT_PRICE, or neither");
    }
    let config = |model: String, protocol| ModelConfig {
        name: model.clone(),
        model,
        base_url: text("OPENAI_BASE_URL").unwrap_or_else(|| "https://api.openai.com/v1".to_owned()),
        api_key: text("OPENAI_API_KEY").unwrap_or_default(),
        protocol,
        input_price: input_price.filter(|_| protocol == ModelProtocol::Chat),
        output_price: output_price.filter(|_| protocol == ModelProtocol::Chat),
    };
    let mut enabled = Vec::new();
    for class in CallClass::ALL {
        enabled.extend(is_on(class.flag())?.then_some(class));
    }
    let workspace = || {
        text("CODING_WORKSPACE_DIR")
            .map(PathBuf::from)
            .context("CODING_ENABLED needs a folder in CODING_WORKSPACE_DIR")
    };
    let settings = Settings {
        model: text("OPENAI_MODEL").map(|model| config(model, ModelProtocol::Chat)),
        embeddings: text("OPENAI_EMBEDDING_MODEL")
            .map(|model| config(model, ModelProtocol::Embeddings)),
        enabled,
        max_steps: max_steps()?,
        allowed_hosts: list("WORKFLOW_HTTP_ALLOWED_HOSTS")
            .iter()
            .map(|host| host.to_lowercase())
            .collect(),
        private_hosts: (list("WORKFLOW_HTTP_PRIVATE_HOSTS").iter())
            .map(|pair| pair.parse())
            .collect::<Result<_, _>>()
            .context("WORKFLOW_HTTP_PRIVATE_HOSTS cannot be used")?,
        http_timeout: Duration::from_millis(
            positive("WORKFLOW_HTTP_TIMEOUT_MS")?.unwrap_or(10_000),
        ),
        env_allowed: list("WORKFLOW_ENV_ALLOWED"),
        mcp_file: mcp_file(&data_dir),
        workspace: is_on("CODING_ENABLED")?.then(workspace).transpose()?,
        mailer: mailer()?,
        data_dir,
    };
    Ok(Integrations::open(settings)?)
}
