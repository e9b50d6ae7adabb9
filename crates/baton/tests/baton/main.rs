//! The real binary, as its users meet it.

mod access;
mod accounts;
mod backups;
mod chats;
mod checking;
mod command_line;
mod connections;
mod debugging;
mod drafting;
mod durability;
mod files;
mod harness;
mod hooks;
mod idempotency;
mod inspecting;
mod model;
mod model_settings;
mod npm;
mod openai;
mod openapi;
mod operations;
mod permissions;
mod privacy;
mod private_hosts;
mod reading;
mod replicas;
mod reruns;
mod results;
mod reuse;
mod runner;
mod runs;
mod schedules;
#[path = "../../../store/tests/store/scratch.rs"]
mod scratch;
mod secrets;
mod service;
mod sharing;
#[cfg(unix)]
mod simulation;
mod single_sign_on;
mod team;
mod tools;
mod upgrade;
mod values;
mod waits;
