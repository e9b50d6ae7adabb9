//! Tests of the public interface.

mod language;
mod library;
mod limits;
mod properties;
mod reference;
mod support;
mod values;
mod workflow;
