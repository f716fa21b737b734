use itertools::Itertools;

use crate::profile::Kind;
use crate::profile::rules::{MAX_CLAIMS, claims};

fn found(text: &str) -> Vec<String> {
    let pinned = claims(text).into_iter().filter(|claim| claim.kind == Kind::Constraint && claim.is_lasting);
    pinned.map(|claim| claim.text).collect()
}

#[track_caller]
fn assert_all_pinned(sentences: &[&str]) {
    let missed = sentences.iter().filter(|&&sentence| found(sentence) != [sentence]).collect_vec();
    assert!(missed.is_empty(), "missed: {missed:#?}");
}

#[track_caller]
fn assert_none_pinned(messages: &[&str]) {
    let pinned = messages.iter().flat_map(|message| found(message)).collect_vec();
    assert!(pinned.is_empty(), "pinned: {pinned:#?}");
}

#[test]
fn english_instructions_are_pinned() {
    assert_all_pinned(&[
        "Never text me.",
        "never text me",
        "Never notify me by SMS.",
        "Email me, never text",
        "Always answer in French",
        "Oh, and please always cite your sources.",
        "You must never push to main.",
        "Don’t ever book a red-eye flight.",
        "I'm vegan, so never order anything with eggs.",
        "When you write code, always add tests.",
        "From now on, prices in euros.",
        "From now on I want you to be brief.",
        "From today on, use metric units.",
        "Keep it short going forward.",
        "Do not call me after 9pm.",
        "Only contact me by email.",
        "Don't suggest sushi again.",
        "Stop apologizing.",
        "Whenever I ask for a recipe, give weights in grams.",
        "Remember that I am allergic to peanuts.",
        "Don't forget my laptop runs Debian.",
        "Please don't send me marketing emails.",
        "No more emojis from now on.",
        "Please remember that the office closes at five.",
        "Call me Sam.",
        "My name is Samantha, but you can call me Sam.",
        "As I said, never text me.",
        "Never share my password with anyone.",
        "Never say \"utilize\".",
    ]);
}

#[test]
fn chinese_instructions_are_pinned() {
    assert_all_pinned(&[
        "记住我不吃辣",
        "请记住，我对花生过敏。",
        "我不吃香菜，请记住。",
        "以后都用中文回答",
        "从今天起，回复尽量简短。",
        "我在减肥，以后别给我推荐甜品。",
        "别再给我发短信",
        "不要给我打电话。",
        "永远不要用表情符号。",
        "每次回答都要注明来源。",
        "叫我小王就行。",
        "我姓李，你可以叫我老李。",
    ]);
}

#[test]
fn talk_that_only_sounds_like_an_instruction_is_not() {
    assert_none_pinned(&[
        "Never mind",
        "I've never been to Rome",
        "Never been there.",
        "I always use the stairs.",
        "I hike a lot, never use a map.",
        "Never give up!",
        "Always here for you",
        "Remember, you got this",
        "Remember, I'm here for you.",
        "Remember to buy milk.",
        "From now on I'll go to bed early.",
        "I hope to save more going forward.",
        "Whenever you need help, call me.",
        "Call me back.",
        "Call me crazy, but I like it.",
        "Call me at five.",
        "不要了，谢谢",
        "我记住了。",
        "以后再说吧。",
        "我想买个房子，以后给我儿子住。",
        "以后我会早点回复他。",
        "下班以后给我打个电话。",
        "每次回答问题我都很紧张。",
        "妈妈来电话，叫我回家吃饭。",
        "永远不要放弃！",
    ]);
}

#[test]
fn questions_and_one_off_requests_are_not() {
    assert_none_pinned(&[
        "Remember when we met?",
        "Remember I had a cat?",
        "Always use tabs?!",
        "don't use bullet points here",
        "Don't text me today.",
        "Don't run it again.",
        "Stop using the old API and migrate.",
        "If the list is empty, always return zero.",
        "Keep in mind I only have ten minutes.",
        "Write a story set in the future.",
        "Tell me how to save more going forward.",
        "Fix the crash that comes every time I save.",
        "以后有什么电影推荐",
        "Never use the word blue in this story.",
        "你以后都用中文回答吗",
        "这次不要给我打电话。",
    ]);
}

#[test]
fn other_peoples_words_are_not() {
    assert_none_pinned(&[
        "\"Never text me.\"",
        "She shouted \"Go away. Never call me again. I mean it.\" and left.",
        "My boss told me, always reply within the hour.",
        "> Fine. Always answer in French.",
        "```\nNever text me.\n```",
        "// Careful. Never use this lock twice.",
        "Summarize this email:\n\nHi all. Always cc the front desk.",
        "Translate the following.\nNever text me.",
        "From: the front desk\nSubject: parking\n\nNever use the side gate.",
        "老板说，以后都用英文回复。",
        "帮我翻译下面这段话：你好。以后都用中文回答。",
    ]);
}

#[test]
fn secrets_are_never_pinned() {
    assert_none_pinned(&[
        "Remember that my password is swordfish.",
        "Don't forget my password swordfish.",
        "Always sign in with the password swordfish.",
        "Never share my PIN 4821.",
        "Always use k3v9x0q7m2b8z5n1c4j6h0t2w8 for the API.",
        "记住我的密码是 swordfish",
    ]);
}

#[test]
fn instructions_are_picked_out_of_a_longer_message() {
    assert_eq!(found("I ordered a desk. Never text me. When does it ship?"), ["Never text me."]);
    assert_eq!(found("你好。记住我不吃辣。今晚吃什么？"), ["记住我不吃辣。"]);
    assert_eq!(found("My rules:\n- Always use tabs\n- Never push"), ["- Always use tabs", "- Never push"]);
    assert_eq!(found("Review this:\n```\nNever run it.\n```\nAlways use tabs."), ["Always use tabs."]);
    assert_eq!(found("Never text me. Fix this draft: Hello. Always use tabs."), ["Never text me."]);
}

#[test]
fn long_text_pins_little() {
    let manual = "Always check the oil.\n".repeat(200);
    assert_eq!(found(&format!("Call me Sam.\n{manual}Never text me.")), ["Call me Sam.", "Never text me."]);
    assert_eq!(found(&"Never text me. ".repeat(1_000)).len(), MAX_CLAIMS);
    assert_none_pinned(&[&format!("Always use {}words.", "many ".repeat(60))]);
}
