//! Tests of the public interface.

mod advice;
mod language;
mod library;
mod limits;
mod properties;
mod reference;
mod support;
mod typed;
mod values;
mod workflow;
mod world;
