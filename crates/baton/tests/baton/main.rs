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
mod idempotency;
mod inbox;
mod inspecting;
mod mail;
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
#[path = "../../../store/tests/store/scratch.rs"]
mod scratch;
mod secrets;
mod service;
mod sharing;
#[cfg(unix)]
mod simulation;
mod single_sign_on;
mod smtp;
mod team;
mod tools;
mod upgrade;
mod values;
mod waits;
