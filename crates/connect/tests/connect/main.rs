mod functions;
mod habits;
mod limits;
mod mcp;
mod mcp_variety;
mod operator_files;
mod provider;
mod providers;

fn arguments(json: serde_json::Value) -> baton_runtime::Arguments {
    json.as_object().unwrap().clone()
}

/// Serves these routes until the test ends, and gives their address.
async fn serve(routes: axum::Router) -> String {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, routes).into_future());
    address
}
