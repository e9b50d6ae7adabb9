//! Accounts, sessions, keys and the audit log.

use baton_api::{
    AuditPage, CreatedKey, Invited, Key, Me, NewKey, NewPassword, NewUser, SignIn, User, UserChange,
};

use super::http::{self, Request};
use crate::model::route::{encode, query};

pub fn me() -> Request<Me> {
    http::get("/api/me")
}

pub fn sign_in(request: &SignIn) -> Request<()> {
    http::post("/api/session").with(request).giving_nothing()
}

pub fn sign_out() -> Request<()> {
    http::delete("/api/session")
}

pub fn change_password(request: &NewPassword) -> Request<()> {
    http::put("/api/me/password").with(request).giving_nothing()
}

pub fn users() -> Request<Vec<User>> {
    http::get("/api/users")
}

pub fn add_user(user: &NewUser) -> Request<Invited> {
    http::post("/api/users").with(user).giving()
}

pub fn change_user(id: &str, change: &UserChange) -> Request<()> {
    http::patch(&format!("/api/users/{}", encode(id)))
        .with(change)
        .giving_nothing()
}

pub fn invite_again(id: &str) -> Request<Invited> {
    http::post(&format!("/api/users/{}/invitation", encode(id))).giving()
}

pub fn keys() -> Request<Vec<Key>> {
    http::get("/api/keys")
}

pub fn create_key(key: &NewKey) -> Request<CreatedKey> {
    http::post("/api/keys").with(key).giving()
}

pub fn delete_key(id: &str) -> Request<()> {
    http::delete(&format!("/api/keys/{}", encode(id)))
}

/// `before` is the `next` of the page before.
pub fn audit(before: Option<&str>) -> Request<AuditPage> {
    http::get(&format!(
        "/api/audit{}",
        query(&[("before", before), ("limit", Some("50"))])
    ))
}
