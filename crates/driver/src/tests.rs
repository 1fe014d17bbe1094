//! The driver on a backend that has no browser behind it.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use async_trait::async_trait;
use serde_json::{Value, json};
use sitegauge_core::credentials::Cookie;
use sitegauge_core::engine::{Area, Call, Input, PageRequest};
use sitegauge_core::evidence::access::AccessibleNode;
use sitegauge_core::evidence::{Fault, Request, ResourceKind, Unready};
use sitegauge_core::policy::Policy;
use sitegauge_core::snapshot::Handle;
use sitegauge_core::styles::{Declaration, PseudoState};
use sitegauge_core::{EngineError, Page, Point, Snapshot, Viewport};
use url::Url;

use crate::backend::{Backend, Navigation, Setup, Tab};
use crate::guard::{Fate, Outgoing, Sender};
use crate::monitor::{Event, Monitor};
use crate::{Driver, lock};

const HOME: &str = "http://127.0.0.1/";

/// How the pretended site behaves, and what became of its requests.
#[derive(Default)]
struct Site {
    /// The status of each load, the last one first. Further loads get 200.
    statuses: Mutex<Vec<u16>>,
    has_hanging_script: bool,
    /// The fate of the POST that each click makes.
    fates: Mutex<Vec<Fate>>,
}

struct Memory(Arc<Site>);

struct MemoryTab {
    site: Arc<Site>,
    monitor: Arc<Monitor>,
}

#[async_trait]
impl Backend for Memory {
    fn is_local(&self) -> bool {
        true
    }

    async fn open_tab(&self, monitor: Arc<Monitor>, _: &Setup) -> Result<Box<dyn Tab>, EngineError> {
        Ok(Box::new(MemoryTab { site: self.0.clone(), monitor }))
    }
}

impl MemoryTab {
    fn start(&self, url: Url, kind: ResourceKind) {
        let is_main_document = kind == ResourceKind::Document;
        self.monitor.report(Event::RequestStarted {
            id: url.to_string(),
            request: Request::new(url, "GET", kind),
            is_main_document,
        });
    }
}

#[async_trait]
impl Tab for MemoryTab {
    async fn navigate(&self, address: &str, _: Duration) -> Result<Navigation, EngineError> {
        let url: Url = address.parse().unwrap();
        if address == HOME {
            self.start(url.clone(), ResourceKind::Document);
            let status = lock(&self.site.statuses).pop().or(Some(200));
            self.monitor.report(Event::Answered {
                media_type: String::new(),
                id: address.into(),
                status,
                length: None,
                retry_after: Some(Duration::ZERO),
            });
            self.monitor.report(Event::Finished { id: address.into(), bytes: 0 });
        }
        self.monitor.report(Event::Committed { url: Some(url.clone()), is_error_page: false });
        if self.site.has_hanging_script {
            self.start(url.join("/app.js").unwrap(), ResourceKind::Script);
        }
        self.monitor.report(Event::Loaded);
        Ok(Navigation::Started)
    }

    async fn input(&self, _: Input<'_>, _: bool) -> Result<(), EngineError> {
        let url = format!("{HOME}save").parse().unwrap();
        let post = Outgoing {
            id: None,
            url,
            method: "POST".into(),
            kind: ResourceKind::Fetch,
            headers: Vec::new(),
            body: Vec::new(),
            from: Sender::Page,
        };
        let site = self.site.clone();
        self.monitor.decide(post, move |fate| lock(&site.fates).push(fate));
        Ok(())
    }

    async fn call(&self, call: &Call<'_>) -> Result<Value, EngineError> {
        Ok(if call.function == "quiet" {
            json!({"isBlank": false, "isSparse": false, "spinners": []})
        } else {
            Value::Null
        })
    }

    async fn resize(&self, _: &Viewport) -> Result<(), EngineError> {
        Ok(())
    }

    fn stop_loading(&self) {}

    fn stop_script(&self) {}

    fn add_preload(&self, _: &str) {}

    async fn replace_preload(&self, _: &str) -> Result<(), EngineError> {
        Err(EngineError::Unsupported)
    }

    async fn source_maps(&self, _: &[Url]) -> Result<Vec<Option<String>>, EngineError> {
        Err(EngineError::Unsupported)
    }

    async fn clear_storage(&self, _: &Url) -> Result<(), EngineError> {
        Err(EngineError::Unsupported)
    }

    async fn set_cookie(&self, _: &Cookie) -> Result<(), EngineError> {
        Err(EngineError::Unsupported)
    }

    async fn snapshot(&self, _: &[&str]) -> Result<Snapshot, EngineError> {
        Err(EngineError::Unsupported)
    }

    async fn cookies(&self) -> Result<Vec<Cookie>, EngineError> {
        Err(EngineError::Unsupported)
    }

    async fn screenshot(&self, _: Area) -> Result<Vec<u8>, EngineError> {
        Err(EngineError::Unsupported)
    }

    async fn find(&self, _: &str) -> Result<Option<Handle>, EngineError> {
        Err(EngineError::Unsupported)
    }

    async fn find_all(&self, _: &str) -> Result<Vec<Handle>, EngineError> {
        Err(EngineError::Unsupported)
    }

    async fn frame_origin(&self, _: &Handle) -> Result<Point, EngineError> {
        Err(EngineError::Unsupported)
    }

    async fn call_in_frames(&self, _: &Call<'_>) -> Result<Vec<Value>, EngineError> {
        Err(EngineError::Unsupported)
    }

    async fn accessibility(&self, _: Option<&[Handle]>) -> Result<Vec<AccessibleNode>, EngineError> {
        Err(EngineError::Unsupported)
    }

    async fn force_states(&self, _: &Handle, _: &[PseudoState]) -> Result<(), EngineError> {
        Err(EngineError::Unsupported)
    }

    async fn declarations(&self, _: &Handle) -> Result<Vec<Declaration>, EngineError> {
        Err(EngineError::Unsupported)
    }
}

async fn open(site: &Arc<Site>) -> Box<dyn Page> {
    let url: Url = HOME.parse().unwrap();
    let mut request = PageRequest::new(url.clone(), Policy::offline(&url).await.unwrap());
    request.timeout = Duration::from_millis(200);
    Driver::new(Memory(site.clone())).open(&request).await.unwrap()
}

#[tokio::test]
async fn a_refusal_is_retried_three_times() {
    let load = async |statuses: &[u16]| {
        open(&Arc::new(Site { statuses: statuses.to_vec().into(), ..Site::default() })).await.load()
    };
    assert_eq!(load(&[503, 429, 503]).await.status, Some(200));
    assert_eq!(load(&[503; 4]).await.status, Some(503));
    let throttled = load(&[429; 4]).await;
    assert!(throttled.refused && throttled.fault == Some(Fault::Throttled));
}

#[tokio::test]
async fn a_page_whose_script_never_comes_is_not_ready() {
    let page = open(&Arc::new(Site { has_hanging_script: true, ..Site::default() })).await;
    assert_eq!(page.unready(), Some(Unready::Requests("/app.js".into())));
}

#[tokio::test]
async fn a_click_is_guarded_whatever_the_backend() {
    let site = Arc::default();
    let page = open(&site).await;
    page.input(Input::Click(Point::default())).await.unwrap();
    assert_eq!((page.unready(), lock(&site.fates).clone()), (None, vec![Fate::Hold]));
}
