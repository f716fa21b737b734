//! Each row is a sentence with its date in brackets, and the days that it means on Wednesday, 14 June 2023.

use jiff::civil::{Date, date};

use super::*;

const SAID: Date = date(2023, 6, 14);

const ENGLISH: &[(&str, &str)] = &[
    ("logged [2023-05-08]T10:11:12Z", "2023-05-08"),
    ("due [25/12/2022].", "2022-12-25"),
    ("due [12/25/2022]", "2022-12-25"),
    ("the [2022-11] invoice", "2022-11-01 2022-11-30"),
    ("at 1:56 pm on [8 May, 2023]", "2023-05-08"),
    ("on [May 8th] we left", "2023-05-08"),
    ("on [may 8,2021]", "2021-05-08"),
    ("the [3rd of Oct. 2021]", "2021-10-03"),
    ("on [Friday, March 3]", "2023-03-03"),
    ("born on [February 29]", "2024-02-29"),
    ("the [first week of June 2023]", "2023-06-01 2023-06-07"),
    ("the [last week of August 2022]", "2022-08-25 2022-08-31"),
    ("in [early March]", "2023-03-01 2023-03-10"),
    ("by [mid-July]", "2023-07-11 2023-07-20"),
    ("the [end of the month]", "2023-06-21 2023-06-30"),
    ("in [june]?", "2023-06-01 2023-06-30"),
    ("in [December]", "2022-12-01 2022-12-31"),
    ("[May last year]", "2022-05-01 2022-05-31"),
    ("[last June]", "2022-06-01 2022-06-30"),
    ("during [summer 2022]", "2022-06-01 2022-08-31"),
    ("[last winter]", "2022-12-01 2023-02-28"),
    ("back in [2021], yes", "2021-01-01 2021-12-31"),
    ("between [August 11 and August 15 2021]", "2021-08-11 2021-08-15"),
    ("from [December 28 to January 3, 2021]", "2020-12-28 2021-01-03"),
    ("[August 11-15, 2021]", "2021-08-11 2021-08-15"),
    ("[11-15 August]", "2023-08-11 2023-08-15"),
    ("from [March to May]", "2023-03-01 2023-05-31"),
    ("the season ([June to August])", "2023-06-01 2023-08-31"),
    ("from [2019 to 2021]", "2019-01-01 2021-12-31"),
    ("[Yesterday]'s game", "2023-06-13"),
    ("[last night]", "2023-06-13"),
    ("the [day before yesterday]", "2023-06-12"),
    ("[last Friday]", "2023-06-09"),
    ("[last Monday]", "2023-06-12"),
    ("[last Wednesday]", "2023-06-07"),
    ("[next Wednesday]", "2023-06-21"),
    ("on [Saturday]", "2023-06-10"),
    ("[last week]", "2023-06-05 2023-06-11"),
    ("[last weekend]", "2023-06-10 2023-06-11"),
    ("[next month]", "2023-07-01 2023-07-31"),
    ("the [5th of last month]", "2023-05-05"),
    ("[last year]", "2022-01-01 2022-12-31"),
    ("[two weeks ago]", "2023-05-28 2023-06-03"),
    ("[a couple of days ago]", "2023-06-11 2023-06-12"),
    ("[3 years ago]", "2020-01-01 2020-12-31"),
    ("over the [past month]", "2023-05-14 2023-06-14"),
    ("in the [last two weeks]", "2023-05-31 2023-06-14"),
    ("on [Christmas Eve]", "2022-12-24"),
    ("[Halloween 2020]", "2020-10-31"),
];

const CHINESE: &[(&str, &str)] = &[
    ("他在[2025年11月2日]参加比赛", "2025-11-02"),
    ("[2025 年 11 月]的账单", "2025-11-01 2025-11-30"),
    ("[二〇二一年]毕业", "2021-01-01 2021-12-31"),
    ("[九月三号]开学", "2023-09-03"),
    ("[十二月二十一日]", "2022-12-21"),
    ("我[2月份]去过", "2023-02-01 2023-02-28"),
    ("[3月上旬]", "2023-03-01 2023-03-10"),
    ("[下旬]再说", "2023-06-21 2023-06-30"),
    ("[年初]定的计划", "2023-01-01 2023-05-01"),
    ("[去年年底]", "2022-08-31 2022-12-31"),
    ("[上个月]买的", "2023-05-01 2023-05-31"),
    ("[上个月5号]", "2023-05-05"),
    ("[去年夏天]很热", "2022-06-01 2022-08-31"),
    ("[去年国庆节]", "2022-10-01"),
    ("我[昨晚]没睡好", "2023-06-13"),
    ("[前天]下雨", "2023-06-12"),
    ("[上周一]开会", "2023-06-05"),
    ("[上周三]开会", "2023-06-07"),
    ("我们[上周]一起吃饭", "2023-06-05 2023-06-11"),
    ("[下周末]搬家", "2023-06-24 2023-06-25"),
    ("[三天前]到的", "2023-06-11"),
    ("[两个月前]", "2023-04-01 2023-04-30"),
    ("[最近一周]", "2023-06-07 2023-06-14"),
    ("[2021年8月11日至15日]", "2021-08-11 2021-08-15"),
    ("从[2021年11月到2月]", "2021-11-01 2022-02-28"),
];

const NOT_DATES: &[&str] = &[
    "May I ask? You may, and this may take a while. Step 2 may fail.",
    "We march on. They march 5 miles to march again.",
    "April and June met Jan.",
    "version 2023.1.2, v2023-05, 1.10.2021 and 10.0.20.21",
    "It costs $2021, in 2000 words, up 2020%. Room 2021.",
    "01/02, 01/02/2023 and 3/4",
    "February 30, 2023-13-01",
    "every Friday, for two weeks, until the next day",
    "late nights, at the end of the day",
    "written in Spring Boot; prices fall",
    "目前天气不错，晚上周围很安静，加上月租也便宜",
    "每周三锻炼，一周三次，坐3号线，住了三个月，农历八月",
];

fn only(text: &str) -> When {
    let found = mentions(text);
    assert_eq!(found.len(), 1, "{text}: {found:?}");
    found[0].when
}

#[test]
fn dates_are_found_inside_sentences() {
    for (marked, days) in ENGLISH.iter().chain(CHINESE) {
        let text = marked.replace(['[', ']'], "");
        let (first, last) = days.split_once(' ').unwrap_or((days, days));
        let days = Days { first: first.parse().unwrap(), last: last.parse().unwrap() };
        let bytes = marked.find('[').unwrap()..marked.find(']').unwrap() - 1;
        let found: Vec<_> = mentions(&text).into_iter().map(|found| (found.bytes, found.when.resolve(SAID))).collect();
        assert_eq!(found, [(bytes, Some(days))], "{marked}");
    }
}

#[test]
fn lookalikes_are_not_dates() {
    for text in NOT_DATES {
        assert_eq!(mentions(text), [], "{text}");
    }
}

#[test]
fn dates_that_bound_no_range_stay_apart() {
    for text in ["moved from May 9 to May 3", "on May 3 and May 9", "昨天和明天"] {
        assert_eq!(mentions(text).len(), 2, "{text}");
    }
}

#[test]
fn a_date_says_what_it_depends_on() {
    for (text, lacks_year, is_relative) in [
        ("in June", true, false),
        ("2月份", true, false),
        ("May 8 2023", false, false),
        ("between May 8 and May 9 2023", false, false),
        ("last June", false, true),
        ("去年5月", false, true),
        ("yesterday", false, true),
    ] {
        assert_eq!((only(text).lacks_year(), only(text).is_relative()), (lacks_year, is_relative), "{text}");
    }
}

#[test]
fn any_jumble_of_date_words_resolves_on_any_day() {
    let phrases =
        crate::text::cues::dates::ALL.into_iter().flatten().flat_map(|(_, phrases)| phrases.split('|').next());
    let words: Vec<_> =
        phrases.chain(["0", "5", "31st", "2021", "9999", "99999", "十", "九九九九九", "é", "."]).collect();
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..20_000 {
        let text: String =
            (0..6).flat_map(|_| [words[random.usize(..words.len())], [" ", " ", ""][random.usize(..3)]]).collect();
        for found in mentions(&text) {
            assert!(text.get(found.bytes).is_some(), "{text}");
            for days in [Date::MIN, SAID, Date::MAX].into_iter().filter_map(|said| found.when.resolve(said)) {
                assert!(days.first <= days.last, "{text}");
            }
        }
    }
}
