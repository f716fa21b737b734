//! Promises about which parts a text has.

use itertools::Itertools;

use super::{MAX_COLUMNS, MAX_PARTS, Part, fields, parts, tree};

/// Each table as its path, names and first row; other parts as they are.
fn sketch(text: &str) -> Vec<String> {
    let part = |part: Part<'_>| match part {
        Part::Text(text) => text.into_owned(),
        Part::Fields(fields) => fields,
        Part::Table(table) => {
            let mut first = table.columns.iter().map(|c| format!("{}={}", c.name, c.get(0).map_or("", |c| &c.text)));
            format!("{} {}: {}", table.path, table.rows, first.join("|"))
        }
    };
    parts(text).into_iter().map(part).collect()
}

/// A head and twenty rows, in which `@` is a number of two digits.
fn lines(head: &str, row: &str) -> String {
    head.to_owned() + &(10..30).map(|n| row.replace('@', &n.to_string()) + "\n").join("")
}

fn array(record: &str) -> String {
    format!("[{}]", lines("", record).lines().join(","))
}

/// Texts that are one table, and its sketch.
fn tables() -> Vec<(String, &'static str)> {
    let plain = " 20: id=10|name=a b";
    vec![
        (array(r#"{"id":@,"name":"a b"}"#), plain),
        (lines("", r#"{"id":@,"name":"a b"}"#), plain),
        (lines("", "{\n \"id\": @,\n \"name\": \"a b\"\n}"), plain),
        (lines("", "- id: @\n  name: a b"), plain),
        (lines("id,name\n", "@,\"a b\""), plain),
        (lines("sep=;\nid;name\n", "@;a b\n;"), plain),
        (lines("id\tname\n", "@\ta b"), plain),
        (lines("| id | name |\n|--|:-:|\n", "| @ | a b |"), plain),
        (lines(" id | name\n----+-----\n", " @ | a b"), plain),
        (lines("┌──┬──┐\n│id│name│\n├──┼──┤\n", "│@│a b│") + "└──┴──┘\n", plain),
        (lines("id  name\n--  ----\n", "@  a b"), plain),
        (lines("id,note\n", "@,\"a\n\"\"b\"\"\""), " 20: id=10|note=a\n\"b\""),
        (lines("", "x@,@,y"), " 20: =x10|=10|=y"),
        (array("[@,1.10]"), " 20: =10|=1.10"),
        (lines("<r>", "<i id='@'><n>a</n></i>") + "</r>", "r.i[] 20: id=10|n=a"),
        (lines("- {x: &a 1}\n", "- {x: @, y: *a}"), " 21: x=1|y="),
        (array(r#"[{"a":@},{"a":0}]"#), " 40: group=1|a=10"),
        (array(r#"{"a":{"b":@},"c":[1,2],"d":[{"e":1},{"e":2}],"f":[]}"#), " 20: a.b=10|c=1, 2|d[].e=1, 2|f=[]"),
        (format!(r#"{{"body":{}}}"#, tree::quoted(&array(r#"{"a":@}"#))), "body[] 20: a=10"),
        (
            format!(r#"{{"g":[{0},{0},{0}]}}"#, format!(r#"{{"n":1,"r":{}}}"#, array(r#"{"n":@}"#))),
            "g[].r[] 60: g.n=1|n=10",
        ),
        (lines("POD ID   CPU(m)   AGE\n", "p@aaa       @   2 days"), " 20: POD ID=p10aaa|CPU(m)=10|AGE=2 days"),
        (lines("NAME      CITY  N\n", "北京烤鸭  上海  @"), " 20: NAME=北京烤鸭|CITY=上海|N=10"),
        (lines("", "-rw-r--r-- 1 me us  @ May 1 f@"), " 20: =-rw-r--r--|=1|=me|=us|=10|=May|=1|=f10"),
    ]
}

#[test]
fn records_are_a_table_in_any_format() {
    for (text, table) in tables() {
        assert_eq!(sketch(&text), [table], "{text}");
    }
}

#[test]
fn values_stay_distinct_and_exact() {
    let text = r#"[{"v":null},{"v":""},{},{"v":"null"},{"v":9007199254740993},{"v":1.10},{"v":"007"},{"v":"\u4e2d"}]"#;
    let [Part::Table(table)] = &parts(text)[..] else { panic!("not one table") };
    let mut cells = (0..table.rows).map(|row| table.columns[0].get(row).map_or("-".into(), fields::scalar));
    assert_eq!(cells.join(" "), r#"null "" - "null" 9007199254740993 1.10 007 中"#);
    assert_eq!(tree::parse(text).unwrap().to_json(), text.replace("\\u4e2d", "中"));
}

#[test]
fn an_envelope_marks_the_place_of_its_table() {
    let text = format!(r#"{{"n":"20","page":{{"at":1}},"tags":["a","b, c"],"items":{}}}"#, array(r#"{"a":@}"#));
    assert_eq!(
        sketch(&text),
        ["n: \"20\"\npage: {at: 1}\ntags: [a, \"b, c\"]\nitems: [20 rows]\n", "items[] 20: a=10"]
    );
}

#[test]
fn a_wrapped_output_is_read_as_itself() {
    let text = format!(r#"{{"code":0,"out":{}}}"#, tree::quoted(&lines("id,name\n", "@,a rather long name for a row")));
    assert_eq!(sketch(&text), ["code: 0\nout: [text below]\n", " 20: id=10|name=a rather long name for a row"]);
}

#[test]
fn other_lines_keep_their_places_around_tables() {
    let text = lines("$ one\nid,name\n", "@,a") + &lines("$ two\nKEY   SIZE\n", "k@   @") + "done\n";
    assert_eq!(sketch(&text), ["$ one\n", " 20: id=10|name=a", "$ two\n", " 20: KEY=k10|SIZE=10", "done\n"]);
}

#[test]
fn a_cut_array_keeps_its_whole_records() {
    let text = array(r#"{"id":@}"#);
    assert_eq!(sketch(&text[..text.len() - 3]), [" 19: id=10", r#"{"id":2"#]);
}

#[test]
fn logs_code_and_prose_are_left_alone() {
    let rows = [
        "2024-01-01 10:00:@,123 INFO got 1,2,3",
        "10:00:@\tINFO\t@\tstarted",
        "INFO   Worker   Started",
        "[notice] 构建成功 @",
        "data.csv:@:a,@,b",
        "    @\tlet x = f(a, b);",
        "#define FLAG_@\t0x@",
        "Well, it rained, and then it stopped",
        "ok  \tpkg/p@\t0.@s",
        "key@: value",
        "  at a.b(C.java:@)",
    ];
    for text in rows.map(|row| lines("", row)).into_iter().chain(["[", "<a>", "- "].map(|open| open.repeat(100_000))) {
        assert!(matches!(&parts(&text)[..], [Part::Text(all)] if *all == text), "{text:.80}");
    }
}

#[test]
fn rare_fields_share_the_last_column() {
    let text = (0..1000).map(|n| format!(r#"{{"a":1,"b":2,"k{n}":{n}}}"#)).join("\n");
    let [Part::Table(table)] = &parts(&text)[..] else { panic!("not one table") };
    assert_eq!(table.columns.len(), MAX_COLUMNS);
    assert_eq!(table.columns[MAX_COLUMNS - 1].get(999).unwrap().text, "k999=999");
}

#[test]
fn damage_never_panics_or_loses_a_value() {
    let mut random = fastrand::Rng::with_seed(7);
    let (texts, marks) = (tables(), "\n\n \t\",;|:-[]{}<>\\é中│".chars().collect_vec());
    for _ in 0..5000 {
        let mut text = texts[random.usize(..texts.len())].0.replacen("21", "987654", 1);
        for _ in 0..random.usize(1..4) {
            let at = text.floor_char_boundary(random.usize(..=text.len()));
            match random.u8(..8) {
                0 => text.truncate(at),
                1 | 2 if at < text.len() => _ = text.remove(at),
                _ => text.insert(at, marks[random.usize(..marks.len())]),
            }
        }
        let parts = parts(&text);
        assert!(parts.len() <= MAX_PARTS);
        assert!(!text.contains("987654") || format!("{parts:?}").contains("987654"), "{text}");
    }
}
