//! Serves the site from memory, so that no request can reach another file.

use std::net::Ipv4Addr;

use tiny_http::{Header, Method, Response, ResponseBox, Server};

use crate::File;

pub fn listen(port: u16) -> Result<Server, String> {
    Server::http((Ipv4Addr::LOCALHOST, port)).map_err(|error| {
        format!("cannot serve on port {port}: {error}. `--port 0` takes a free one")
    })
}

pub fn run(server: &Server, files: &[File]) {
    println!("The viewer is at http://{}/ until Ctrl+C", server.server_addr());
    for request in server.incoming_requests() {
        let response = answer(request.method(), request.url(), files);
        // A browser that stops reading must not block the others.
        std::thread::spawn(|| request.respond(response));
    }
}

fn answer(method: &Method, url: &str, files: &[File]) -> ResponseBox {
    let path = url.split_once('?').map_or(url, |(path, _)| path);
    let name = if path == "/" { Some("index.html") } else { path.strip_prefix('/') };
    let header = |name: &str, value: &str| Header::from_bytes(name, value).expect("it is ASCII");
    match files.iter().find(|file| Some(file.name) == name) {
        None => Response::from_string("Not found\n").with_status_code(404).boxed(),
        Some(file) if matches!(method, Method::Get | Method::Head) => {
            Response::from_data(&*file.bytes)
                .with_header(header("Content-Type", file.media_type))
                .with_header(header("Cache-Control", "no-cache"))
                .boxed()
        }
        Some(_) => Response::empty(405).with_header(header("Allow", "GET, HEAD")).boxed(),
    }
}
