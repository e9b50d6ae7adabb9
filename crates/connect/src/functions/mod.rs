//! The functions that Baton itself offers to agents and workflows.

mod error;
mod files;
mod shell;

use std::path::Path;
use std::sync::Arc;

use async_trait::async_trait;
use baton_runtime::{Arguments, Function, ToolInfo};
use serde_json::{Map, json};

use error::FunctionError;

/// The most that a function gives back, in bytes. More is an error, since a part would pass for the whole.
const LONGEST_OUTPUT: usize = 10 << 20;
const OVER_THE_LIMIT: &str = "is larger than the limit of 10 MiB";

/// The file and shell tools come only with a workspace.
pub fn built_in(workspace: Option<&Path>) -> std::io::Result<Vec<Arc<dyn Function>>> {
    let mut functions: Vec<Arc<dyn Function>> = vec![Arc::new(CurrentTime)];
    if let Some(folder) = workspace {
        functions.extend(files::all(folder)?);
        functions.push(Arc::new(shell::Shell {
            folder: folder.to_owned(),
        }));
    }
    Ok(functions)
}

/// Each parameter is text: its name, what it is, and whether it is required.
fn describe(name: &str, description: &str, parameters: &[(&str, &str, bool)]) -> ToolInfo {
    let properties: Map<_, _> = parameters
        .iter()
        .map(|(name, what, _)| {
            (
                (*name).to_owned(),
                json!({"type": "string", "description": what}),
            )
        })
        .collect();
    let required: Vec<&str> = parameters
        .iter()
        .filter(|(.., required)| *required)
        .map(|(name, ..)| *name)
        .collect();
    let parameters = json!({"type": "object", "properties": properties, "required": required});
    ToolInfo {
        name: name.to_owned(),
        description: description.to_owned(),
        parameters,
        ..ToolInfo::default()
    }
}

fn text<'a>(arguments: &'a Arguments, name: &'static str) -> Result<&'a str, FunctionError> {
    arguments
        .get(name)
        .and_then(|value| value.as_str())
        .ok_or(FunctionError::NoText(name))
}

/// Models write a number as text as often as not.
fn number(arguments: &Arguments, name: &'static str) -> Result<Option<f64>, FunctionError> {
    let Some(given) = arguments
        .get(name)
        .filter(|given| !given.is_null() && *given != "")
    else {
        return Ok(None);
    };
    let number = given
        .as_f64()
        .or_else(|| given.as_str()?.trim().parse().ok());
    match number.filter(|number| *number > 0.0) {
        None => Err(FunctionError::NoNumber(name)),
        number => Ok(number),
    }
}

struct CurrentTime;

#[async_trait]
impl Function for CurrentTime {
    fn describe(&self) -> ToolInfo {
        describe(
            "current_time",
            "The date and time now.",
            &[(
                "timezone",
                "An IANA name such as Europe/Oslo; the user's by default.",
                false,
            )],
        )
    }

    fn time_zone_argument(&self) -> Option<&str> {
        Some("timezone")
    }

    async fn call(&self, arguments: &Arguments) -> Result<String, String> {
        let zone = text(arguments, "timezone")
            .ok()
            .filter(|zone| !zone.is_empty())
            .unwrap_or("UTC");
        let now = jiff::Timestamp::now()
            .in_tz(zone)
            .map_err(|_| format!("there is no time zone `{zone}`"))?;
        Ok(now.strftime("%Y-%m-%dT%H:%M:%S%:z").to_string())
    }
}
