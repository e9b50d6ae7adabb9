//! New ids.

pub(crate) fn new_id<T: From<String>>() -> T {
    uuid::Uuid::new_v4().simple().to_string().into()
}
