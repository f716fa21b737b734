//! An HTTP server on loopback that answers as a test tells it to.

use std::{
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
    time::Duration,
};

use axum::{
    Router,
    http::{HeaderMap, StatusCode},
};
use parking_lot::Mutex;
use tokio::{net::TcpListener, time::sleep};

pub enum Reply {
    Body(String),
    Status(u16),
    Silence,
}

type Answer = Box<dyn Fn(&HeaderMap, &str) -> Reply + Send>;

pub struct Mock {
    pub url: String,
    answer: Mutex<Answer>,
    calls: AtomicUsize,
}

impl Mock {
    pub async fn start(answer: impl Fn(&HeaderMap, &str) -> Reply + Send + 'static) -> Arc<Self> {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let mock = Arc::new(Self { url, answer: Mutex::new(Box::new(answer)), calls: AtomicUsize::new(0) });
        let served = mock.clone();
        let router = Router::new().fallback(move |headers, body| served.clone().serve(headers, body));
        tokio::spawn(axum::serve(listener, router).into_future());
        mock
    }

    pub fn answer(&self, answer: impl Fn(&HeaderMap, &str) -> Reply + Send + 'static) {
        *self.answer.lock() = Box::new(answer);
    }

    pub fn calls(&self) -> usize {
        self.calls.load(Ordering::SeqCst)
    }

    async fn serve(self: Arc<Self>, headers: HeaderMap, body: String) -> (StatusCode, String) {
        self.calls.fetch_add(1, Ordering::SeqCst);
        let reply = self.answer.lock()(&headers, &body);
        match reply {
            Reply::Body(body) => (StatusCode::OK, body),
            // Real servers quote the request in their errors too.
            Reply::Status(status) => (StatusCode::from_u16(status).unwrap(), body),
            Reply::Silence => {
                sleep(Duration::from_secs(60)).await;
                (StatusCode::OK, String::new())
            }
        }
    }
}
