//! Baton's web app.
