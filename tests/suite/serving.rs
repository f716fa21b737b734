//! The server behaves as a sidecar should: sockets, health, reflection, probes, logs and a drain.

use memcar::pb::*;
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tonic::{Request, client::Grpc};
use tonic_health::pb::{HealthCheckRequest, health_check_response::ServingStatus, health_client::HealthClient};
use tonic_prost::ProstCodec;

use crate::pod::*;

const SERVICE: &str = "memcar.v1.MemoryService";

#[tokio::test]
async fn the_unix_socket_serves_the_same_memory_even_after_a_kill_left_its_file_behind() {
    let elsewhere = tempfile::tempdir().unwrap();
    let socket = elsewhere.path().join("api.sock").display().to_string();
    let mut pod = Pod::start_with(&["--socket", &socket]).await;
    let chat = pod.chat("ada", "monday");

    pod.restart().await;
    let mut client = Client::new(connect(&format!("unix://{socket}")).await);
    client.append_messages(chat.append_request([user("Over the socket.")])).await.unwrap();

    assert_eq!(chat.texts().await, ["Over the socket."]);
}

#[tokio::test]
async fn a_server_that_says_it_is_serving_passes_its_health_checks_and_probes() {
    let pod = Pod::start().await;

    for service in ["", SERVICE] {
        let health = HealthClient::new(pod.channel()).check(HealthCheckRequest { service: service.into() }).await;
        assert_eq!(health.unwrap().into_inner().status(), ServingStatus::Serving);
    }
    assert_eq!((pod.probe("/livez"), pod.probe("/readyz")), (Some(200), Some(200)));
    assert_eq!(pod.probe(&format!("/{SERVICE}/ListSessions")), Some(404));
}

macro_rules! reflection_test {
    ($name:ident, $version:ident) => {
        #[tokio::test]
        async fn $name() {
            use tonic_reflection::pb::$version::{
                ServerReflectionRequest, server_reflection_client::ServerReflectionClient,
                server_reflection_request::MessageRequest, server_reflection_response::MessageResponse,
            };
            let pod = Pod::start().await;
            let ask = async |question| {
                let request = ServerReflectionRequest { host: String::new(), message_request: Some(question) };
                let mut client = ServerReflectionClient::new(pod.channel());
                let mut answers = client.server_reflection_info(tokio_stream::once(request)).await.unwrap();
                answers.get_mut().message().await.unwrap().unwrap().message_response.unwrap()
            };

            let listed = ask(MessageRequest::ListServices(String::new())).await;
            let described = ask(MessageRequest::FileContainingSymbol(SERVICE.into())).await;

            let MessageResponse::ListServicesResponse(listed) = listed else { panic!("{listed:?}") };
            assert!(listed.service.iter().any(|service| service.name == SERVICE), "{listed:?}");
            let MessageResponse::FileDescriptorResponse(files) = described else { panic!("{described:?}") };
            let file: prost_types::FileDescriptorProto =
                prost::Message::decode(&*files.file_descriptor_proto[0]).unwrap();
            assert!(file.service[0].method.iter().any(|method| method.name() == "BuildPrompt"));
        }
    };
}

reflection_test!(reflection_v1_describes_the_api, v1);
reflection_test!(reflection_v1alpha_describes_the_api, v1alpha);

#[tokio::test]
async fn sigterm_lets_a_request_in_flight_finish_and_then_exits_cleanly() {
    let mut pod = Pod::start().await;
    let chat = pod.chat("ada", "monday");

    // Sent as a stream, the request stays in flight until the sender is dropped.
    let (sender, body) = mpsc::channel(1);
    sender.send(chat.append_request([user("Just in time.")])).await.unwrap();
    let mut grpc = Grpc::new(pod.channel());
    let in_flight = tokio::spawn(async move {
        grpc.ready().await.unwrap();
        let path = format!("/{SERVICE}/AppendMessages").parse().unwrap();
        let codec = ProstCodec::<AppendMessagesRequest, AppendMessagesResponse>::default();
        grpc.client_streaming(Request::new(ReceiverStream::new(body)), path, codec).await
    });
    // Once it is on the wire, an answer to a later call on the same connection shows that the server has it.
    drop(sender.reserve().await.unwrap());
    chat.idle().await;

    pod.terminate();
    eventually("the server stops being ready", || pod.probe("/readyz") != Some(200)).await;
    drop(sender);

    assert_eq!(in_flight.await.unwrap().unwrap().into_inner().stored_count, 1);
    assert!(pod.exit_status().await.success());
    pod.restart().await;
    assert_eq!(chat.texts().await, ["Just in time."]);
}

#[tokio::test]
async fn the_log_is_json_and_holds_nothing_that_was_said() {
    let mut pod = Pod::start().await;
    let chat = pod.chat("ada", "monday");
    let private = "Never mention Quillfeather.";

    let request = chat.request([user(private).id("one")], 1_000);
    chat.build(BuildPromptRequest { system: private.into(), turn_context: private.into(), ..request }).await;
    chat.put_fact(private, true).await;
    chat.search(private).await;
    chat.condense(&build_log_around(private, 200), private, 200).await;
    chat.try_append(chat.append_request([assistant(private).id("one")])).await.unwrap_err();
    chat.try_build(chat.request([user(private)], 1)).await.unwrap_err();
    chat.forget().await;
    pod.terminate();
    pod.exit_status().await;
    pod.kill();

    let log = pod.log();
    assert!(!log.to_lowercase().contains("quillfeath"), "{log}");
    assert!(log.lines().all(|line| serde_json::from_str::<serde_json::Value>(line).is_ok()), "{log}");
}
