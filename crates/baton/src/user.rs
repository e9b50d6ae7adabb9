//! `baton user`: the first admin, and the way back in.

use std::io::{IsTerminal, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use baton_api::{NewUser, Role};
use baton_app::{CommandLine, Database};

use crate::settings;

#[derive(clap::Args)]
pub struct Options {
    #[command(subcommand)]
    action: Action,
    /// The folder of the database and the settings [default: BATON_DATA_DIR, or the user's data folder]
    #[arg(long, value_name = "DIR", global = true)]
    data: Option<PathBuf>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Add an account, with the password on standard input
    Add {
        email: String,
        /// member, author or admin
        #[arg(long, value_parser = role)]
        role: Role,
        #[arg(long)]
        name: Option<String>,
        /// Once for each group
        #[arg(long = "group", value_name = "GROUP")]
        groups: Vec<String>,
    },
    /// Set an account's password from standard input, and end its sessions
    Password { email: String },
}

fn role(word: &str) -> Result<Role, &'static str> {
    Role::named(word).ok_or("choose member, author or admin")
}

fn read_password() -> Result<String> {
    if !std::io::stdin().is_terminal() {
        let line = std::io::stdin().lines().next();
        return Ok(line.context("standard input must hold the password")??);
    }
    let password = rpassword::prompt_password("Password: ")?;
    let again = rpassword::prompt_password("Once more: ")?;
    ensure!(password == again, "the two passwords differ");
    Ok(password)
}

#[tokio::main(flavor = "current_thread")]
pub async fn run(Options { action, data }: Options) -> Result<ExitCode> {
    let data_dir = settings::data_dir(data.as_deref());
    let database = settings::database(&data_dir)?;
    let password = read_password()?;
    if matches!(database, Database::Sqlite(_)) {
        settings::make_data_dir(&data_dir)?;
    }
    let accounts = CommandLine::open(&database).await?;
    let outcome = match action {
        Action::Add {
            email,
            role,
            name,
            groups,
        } => {
            let told = format!("Added {email} as {}", role.as_str());
            let (name, password) = (name.unwrap_or_default(), Some(password));
            let user = NewUser {
                email,
                name,
                role,
                password,
                groups,
            };
            accounts.add(user).await.map(|()| told)
        }
        Action::Password { email } => {
            accounts
                .set_password(&email, password)
                .await
                .map(|is_disabled| {
                    let remark = if is_disabled {
                        ", but an admin has disabled the account"
                    } else {
                        ""
                    };
                    format!("Set the password of {email}{remark}")
                })
        }
    };
    accounts.close().await;
    writeln!(std::io::stdout(), "{}", outcome?)?;
    Ok(ExitCode::SUCCESS)
}
