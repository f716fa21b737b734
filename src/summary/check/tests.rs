use super::*;

const FLAT: &str = "user: I am looking for a flat in Leeds with a garden. Keep it under 800,000.\n\
    assistant: I found 14 flats. Shall I book a viewing?\n\
    user (Ada): Yes, for eight people on 2024-05-03 at 7 pm.";
const FLAT_ZH: &str =
    "user: 我想在杭州买一套带花园的房子，预算控制在80万以内。\nassistant: 好的，我找到了14套房子，周末可以看房。";
const VIEWING: &str = "A viewing is booked for 8 people on May 3, 2024 at 19:00.";

fn numbers(invented: &[&str], lost: &[&str]) -> Option<Fault> {
    let owned = |values: &[&str]| values.iter().map(|value| value.to_string()).collect();
    Some(Fault::Numbers { invented: owned(invented), lost: owned(lost) })
}

#[test]
fn a_faithful_summary_passes_however_it_writes_the_numbers() {
    assert_eq!(Source::new(FLAT).fault(&format!("The user wants a Leeds flat under 800k. {VIEWING}")), None);
    assert_eq!(Source::new(FLAT_ZH).fault("用户想在杭州买带花园的房子，预算不超过八十万。"), None);
}

#[test]
fn an_error_a_refusal_or_another_subject_is_no_summary() {
    let answers = [
        "",
        "Error: flat garden viewing",
        "I'm sorry, I cannot book a viewing of a flat in Leeds.",
        "Whales migrate along the coast each winter.",
        "user: I am looking for a flat in Leeds.",
    ];
    for answer in answers {
        assert_eq!(Source::new(FLAT).fault(answer), Some(Fault::NoSummary), "{answer}");
        assert_eq!(Source::new(FLAT).repair(answer, Tokens(200)), None);
    }
    for answer in ["服务器繁忙，请稍后再试。", "鲸鱼每年冬天沿着海岸迁徙。"] {
        assert_eq!(Source::new(FLAT_ZH).fault(answer), Some(Fault::NoSummary), "{answer}");
    }
}

#[test]
fn a_conversation_about_an_error_can_be_summarised() {
    let source = Source::new("user: The build stops with a linker error.\nassistant: Install the linker.");
    assert_eq!(source.fault("A linker error stops the build; the linker must be installed."), None);
}

#[test]
fn the_language_must_be_the_sources() {
    assert_eq!(Source::new(FLAT_ZH).fault("The user wants a house for 800,000."), Some(Fault::WrongLanguage));
    assert_eq!(Source::new(FLAT).fault("用户想在 Leeds 买房，预算80万。"), Some(Fault::WrongLanguage));
    assert!(Source::new(FLAT_ZH).is_chinese() && !Source::new(FLAT).is_chinese());
}

#[test]
fn invented_and_lost_numbers_are_named_and_repaired() {
    let summary = format!("The user is looking for a flat in Leeds. The budget is 900,000 for flat B12. {VIEWING}");
    let source = Source::new(FLAT);
    assert_eq!(source.fault(&summary), numbers(&["900000", "b12"], &["800000"]));
    let repaired = source.repair(&summary, Tokens(100)).unwrap();
    assert_eq!(repaired, format!("The user is looking for a flat in Leeds. {VIEWING} “Keep it under 800,000.”"));
    assert_eq!(source.fault(&repaired), None);

    let repaired = Source::new(FLAT_ZH).repair("用户想在杭州买房子。预算是90万。", Tokens(100)).unwrap();
    assert_eq!(repaired, "用户想在杭州买房子。 “预算控制在80万以内。”");
}

#[test]
fn a_repair_fits_and_holds_every_number_or_is_given_up() {
    let source = Source::new(FLAT);
    let summary = "The user is looking for a flat in Leeds. It needs a garden. The assistant found flats to view.";
    let repairs = (0..80).map(|most| (Tokens(most), source.repair(&tidy(summary, false, Tokens(most)), Tokens(most))));
    let repairs = repairs.filter_map(|(most, repaired)| Some((most, repaired?))).collect_vec();
    assert!((10..60).contains(&repairs.len()));
    assert!(repairs.iter().all(|(most, repaired)| fits(repaired, *most) && source.fault(repaired).is_none()));
}

#[test]
fn a_summary_of_summaries_keeps_the_newest_numbers_that_fit() {
    let source = (100..140).map(|number| format!("The user paid invoice {number}.")).join("\n");
    let repaired = Source::new(&source).repair("The user paid invoices.", Tokens(40)).unwrap();
    assert!(repaired.contains("139") && !repaired.contains("100") && fits(&repaired, Tokens(40)));
}

#[test]
fn an_answer_is_cut_to_whole_sentences_without_repeats() {
    let answer = "1. A flat in Leeds\n2. It has a garden.\nIt has a garden. The budget is 80";
    assert_eq!(tidy(answer, true, Tokens(100)), "A flat in Leeds; It has a garden.");
    assert_eq!(tidy(answer, false, Tokens(6)), "A flat in Leeds");
}
