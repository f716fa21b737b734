//! Large content is kept whole, and can be read by a client that keeps gRPC's default limits.

use memcar::pb::*;
use tonic::Code;

use crate::pod::*;

const MIB: usize = 1 << 20;

#[tokio::test]
async fn a_16_mib_tool_output_is_condensed_stored_and_read_back() {
    let mut pod = Pod::start().await;
    let chat = pod.chat("ada", "monday");
    // Characters of three bytes, so that chunks and pages cannot end just anywhere.
    let block = build_log(20) + &"编译完成，没有警告。".repeat(20) + "\n";
    let output = block.repeat(16 * MIB / block.len() + 1);

    let prompt = chat.send([user("Build it."), calls(&["build"]), result("build", &output).id("log")], 4_000).await;
    pod.restart().await;

    assert!(chat.expands_to(&prompt.only(OriginKind::Condensed).1.sources[0].handle, &output).await);
    assert!(chat.try_get("log").await.unwrap().content == output);
}

#[tokio::test]
async fn a_request_over_the_limit_is_refused_and_the_connection_lives_on() {
    let pod = Pod::start().await;
    let chat = pod.chat("ada", "monday");

    let refusal = chat.try_append(chat.append_request([user("Small."), user(&"x".repeat(32 * MIB))])).await;

    refusal.refused(Code::ResourceExhausted, "REQUEST_TOO_LARGE");
    assert!(chat.messages().await.is_empty());
}

#[tokio::test]
async fn pages_of_large_messages_stay_under_the_default_limit() {
    let pod = Pod::start().await;
    let chat = pod.chat("ada", "monday");
    let photos: Vec<_> = (0..5).map(|photo| user("A photo.").part(PartKind::Image, vec![photo; 3 * MIB / 2])).collect();
    chat.append(photos.clone()).await;

    let listed: Vec<_> = chat.messages().await.iter().map(as_sent).collect();

    assert!(listed == photos);
}

#[tokio::test]
async fn a_message_too_large_for_a_page_is_listed_with_a_handle() {
    let pod = Pod::start().await;
    let chat = pod.chat("ada", "monday");
    let output = build_log(100).repeat(1_000);
    assert!(output.len() > 4 * MIB);
    chat.append([calls(&["build"]).id("call"), result("build", &output).id("log"), user("Thanks.").id("thanks")]).await;

    let pages = chat.pages(ListMessagesRequest::default()).await;

    let listed: Vec<_> = pages.iter().flat_map(|page| &page.messages).map(|m| (&*m.id, m.content.len())).collect();
    assert_eq!(listed, [("call", 0), ("log", 0), ("thanks", 7)]);
    let oversized: Vec<_> = pages.iter().flat_map(|page| &page.oversized).collect();
    assert_eq!((oversized.len(), oversized[0].0.as_str()), (1, "log"));
    assert!(chat.expands_to(oversized[0].1, &output).await);
}

#[tokio::test]
async fn a_megabyte_of_image_costs_an_image_and_is_never_indexed() {
    let pod = Pod::start().await;
    let chat = pod.chat("ada", "monday");
    let base64 = "iVBORw0KGgo/quokka+".repeat(MIB / 19);
    let photo = user("Which animal is this?").part(PartKind::Image, base64);

    let prompt = chat.send([photo.clone()], 2_000).await;

    assert!(prompt.sent() == [photo], "{prompt:?}");
    assert!((1_600..1_620).contains(&prompt.token_count), "{prompt:?}");
    assert!(chat.found("quokka").await.is_empty());
    assert_eq!(chat.found("animal").await, ["Which animal is this?"]);
}
