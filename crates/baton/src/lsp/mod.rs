//! `baton lsp`: the Language Server Protocol, over standard input and output.

mod protocol;
mod requests;
mod workspace;

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use lsp_server::{Connection, Message, Notification, Response};
use serde::Deserialize;
use serde_json::json;

use crate::settings;
use protocol::TextDocument;
use workspace::Workspace;

#[derive(clap::Args)]
pub struct Options {
    /// The folder of the agents and workflows that files name [default: DECLARATIVE_AGENTS_DIR, or each file's own]
    #[arg(long, value_name = "DIR")]
    agents: Option<PathBuf>,
    /// Some editors pass this. There is no other transport
    #[arg(long, hide = true)]
    stdio: bool,
}

pub fn serve(options: Options) -> Result<ExitCode> {
    let integrations = settings::integrations_of_a_command()?;
    let mut workspace = Workspace::new(
        options.agents,
        integrations.policy(),
        integrations.env.clone(),
    );
    let (connection, threads) = Connection::stdio();
    let (id, _) = connection.initialize_start()?;
    let server = json!({"name": "baton", "version": env!("CARGO_PKG_VERSION")});
    connection.initialize_finish(
        id,
        json!({"capabilities": requests::capabilities(), "serverInfo": server}),
    )?;
    let was_shut_down = converse(&connection, &mut workspace)?;
    drop(connection);
    threads.join()?;
    Ok(if was_shut_down {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    })
}

/// Gives whether the client ended it in good order.
fn converse(connection: &Connection, workspace: &mut Workspace) -> Result<bool> {
    let publish = |workspace: &mut Workspace| -> Result<()> {
        for params in workspace.check() {
            let method = "textDocument/publishDiagnostics".to_owned();
            connection
                .sender
                .send(Notification { method, params }.into())?;
        }
        Ok(())
    };
    loop {
        // Edits that have queued up are checked as one.
        let message = match connection.receiver.try_recv() {
            Ok(message) => Ok(message),
            Err(_) => {
                publish(workspace)?;
                connection.receiver.recv()
            }
        };
        match message {
            Ok(Message::Request(request)) if connection.handle_shutdown(&request)? => {
                return Ok(true);
            }
            Ok(Message::Request(request)) => {
                publish(workspace)?;
                let response_result = requests::answer(workspace, &request.method, request.params);
                connection.sender.send(
                    Response {
                        id: request.id,
                        response_result,
                    }
                    .into(),
                )?;
            }
            Ok(Message::Notification(notification)) => {
                // A notification has no reply, and editors keep this stream as a log.
                if let Err(error) = take(workspace, &notification) {
                    _ = writeln!(
                        std::io::stderr(),
                        "`{}` cannot be read: {error}",
                        notification.method
                    );
                }
            }
            Ok(Message::Response(_)) => {}
            Err(_) => return Ok(false),
        }
    }
}

fn take(
    workspace: &mut Workspace,
    Notification { method, params }: &Notification,
) -> serde_json::Result<()> {
    let document = || TextDocument::deserialize(&params["textDocument"]);
    match method.as_str() {
        "textDocument/didOpen" => {
            workspace.read_again();
            workspace.set_text(
                document()?,
                String::deserialize(&params["textDocument"]["text"])?,
            );
        }
        // The server asks for whole texts, so only the last change counts.
        "textDocument/didChange" => {
            if let Some(change) = params["contentChanges"]
                .as_array()
                .and_then(|all| all.last())
            {
                workspace.set_text(document()?, String::deserialize(&change["text"])?);
            }
        }
        "textDocument/didClose" => workspace.close(&document()?.uri),
        "textDocument/didSave" | "workspace/didChangeWatchedFiles" => workspace.read_again(),
        _ => {}
    }
    Ok(())
}
