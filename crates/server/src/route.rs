//! A handler's place in the router, apart from its description. That takes megabytes to put
//! together, and few ask for it.

use std::sync::Arc;

use axum::Router;
use axum::handler::Handler;
use axum::routing::MethodRouter;
use baton_app::App;
use utoipa_axum::PathItemExt;
use utoipa_axum::router::UtoipaMethodRouter;

pub(crate) struct Route {
    pub add_to: fn(Router<Arc<App>>) -> Router<Arc<App>>,
    pub describe: fn() -> UtoipaMethodRouter<Arc<App>>,
}

/// Each handler has a `#[utoipa::path]`, which gives its methods and its path.
macro_rules! routes {
    ($($handler:ident),* $(,)?) => {
        &[$(Route {
            add_to: |router| pastey::paste! {
                $crate::route::add::<[<__path_ $handler>], _>(router, $handler)
            },
            describe: || utoipa_axum::routes!($handler),
        }),*]
    };
}
pub(crate) use routes;

pub(crate) fn add<P: utoipa::Path, T: 'static>(
    router: Router<Arc<App>>,
    handler: impl Handler<T, Arc<App>>,
) -> Router<Arc<App>> {
    let methods = P::methods()
        .into_iter()
        .fold(MethodRouter::new(), |all, method| {
            all.on(method.to_method_filter(), handler.clone())
        });
    router.route(&P::path(), methods)
}
