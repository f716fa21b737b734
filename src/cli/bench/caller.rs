//! Calls any RPC by its name, over gRPC or HTTP. The caller's own encoding and decoding are not timed.

use std::time::{Duration, Instant};

use anyhow::Context;
use prost::{
    Message,
    bytes::{Buf, BufMut, Bytes},
};
use prost_reflect::{DescriptorPool, DynamicMessage, MethodDescriptor, SerializeOptions};
use serde_json::Value;
use tokio::task::block_in_place;
use tokio_stream::StreamExt;
use tonic::{
    Request, Status,
    client::Grpc,
    codec::{Codec, DecodeBuf, Decoder, EncodeBuf, Encoder},
    transport::{Channel, Endpoint},
};

use super::timing::timed;
use crate::{api, cli::client::explained, models::http};

#[derive(Clone, Copy, Debug, PartialEq, strum::Display, strum::EnumIter)]
pub enum Way {
    #[strum(to_string = "gRPC")]
    Grpc,
    #[strum(to_string = "HTTP")]
    Http,
}

#[derive(Clone)]
pub struct Caller {
    address: String,
    grpc: Grpc<Channel>,
    http: ureq::Agent,
    descriptors: DescriptorPool,
}

pub struct Answer {
    pub took: Duration,
    /// One, unless the RPC streams.
    pub responses: Vec<Value>,
}

impl Caller {
    pub async fn connect(address: &str) -> anyhow::Result<Self> {
        let grpc = Grpc::new(Endpoint::from_shared(format!("http://{address}"))?.connect().await?)
            .max_decoding_message_size(usize::MAX);
        let http = http::client().proxy(None).build().into();
        Ok(Self { address: address.into(), grpc, http, descriptors: api::descriptors()? })
    }

    /// Another client of the same server.
    pub async fn reconnect(&self) -> anyhow::Result<Self> {
        Self::connect(&self.address).await
    }

    pub fn method(&self, name: &str) -> anyhow::Result<MethodDescriptor> {
        let mut services = self.descriptors.services();
        services
            .find_map(|service| service.methods().find(|it| it.name() == name))
            .with_context(|| format!("{name} is no RPC"))
    }

    pub async fn grpc(&self, rpc: &str, request: Value) -> anyhow::Result<Answer> {
        self.call(Way::Grpc, rpc, vec![request]).await
    }

    /// There is one request, unless the RPC streams.
    pub async fn call(&self, way: Way, rpc: &str, requests: Vec<Value>) -> anyhow::Result<Answer> {
        let method = self.method(rpc)?;
        let path = format!("/{}/{rpc}", method.parent_service().full_name());
        let answer = match way {
            Way::Grpc => self.over_grpc(&method, &path, requests).await,
            Way::Http => block_in_place(|| self.over_http(&path, &requests[0])),
        };
        answer.with_context(|| format!("{rpc} failed"))
    }

    async fn over_grpc(&self, method: &MethodDescriptor, path: &str, requests: Vec<Value>) -> anyhow::Result<Answer> {
        let encode = |json| anyhow::Ok(Bytes::from(DynamicMessage::deserialize(method.input(), json)?.encode_to_vec()));
        let requests =
            Request::new(tokio_stream::iter(requests.into_iter().map(encode).collect::<Result<Vec<_>, _>>()?));
        let (mut grpc, path, began) = (self.grpc.clone(), path.parse()?, Instant::now());
        grpc.ready().await?;
        let stream = grpc.streaming(requests, path, Verbatim).await.map_err(explained)?.into_inner();
        let encoded = stream.collect::<Result<Vec<_>, _>>().await.map_err(explained)?;
        let took = began.elapsed();
        let decode = |bytes: Bytes| {
            let options = SerializeOptions::new().use_proto_field_name(true);
            anyhow::Ok(
                DynamicMessage::decode(method.output(), bytes)?
                    .serialize_with_options(serde_json::value::Serializer, &options)?,
            )
        };
        Ok(Answer { took, responses: encoded.into_iter().map(decode).collect::<Result<_, _>>()? })
    }

    fn over_http(&self, path: &str, request: &Value) -> anyhow::Result<Answer> {
        let (post, json) = (
            self.http.post(format!("http://{}{path}", self.address)).content_type("application/json"),
            request.to_string(),
        );
        let (body, took) = timed(|| post.send(json)?.body_mut().read_to_vec());
        Ok(Answer { took, responses: vec![serde_json::from_slice(&body?)?] })
    }
}

/// Passes messages on as their bytes.
#[derive(Clone, Copy)]
struct Verbatim;

impl Codec for Verbatim {
    type Encode = Bytes;
    type Decode = Bytes;
    type Encoder = Self;
    type Decoder = Self;

    fn encoder(&mut self) -> Self {
        Self
    }

    fn decoder(&mut self) -> Self {
        Self
    }
}

impl Encoder for Verbatim {
    type Item = Bytes;
    type Error = Status;

    fn encode(&mut self, message: Bytes, into: &mut EncodeBuf) -> Result<(), Status> {
        into.put(message);
        Ok(())
    }
}

impl Decoder for Verbatim {
    type Item = Bytes;
    type Error = Status;

    fn decode(&mut self, from: &mut DecodeBuf) -> Result<Option<Bytes>, Status> {
        Ok(Some(from.copy_to_bytes(from.remaining())))
    }
}
