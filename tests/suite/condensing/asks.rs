//! The usual questions about records, at budgets that hold a few rows in a hundred.

use itertools::Itertools;

use super::{orders::*, shown::*};

/// Asks in English and in Chinese, and expects the first `count` of the matching orders by `rank`.
async fn finds<K: Ord>(queries: [&str; 2], count: usize, matches: fn(&Order) -> bool, rank: fn(&Order) -> K) {
    let (condenser, orders) = (Condenser::start().await, orders(300));
    let wanted = orders.iter().filter(|order| matches(order)).sorted_by_key(|order| rank(order)).take(count);
    let wanted = wanted.collect_vec();
    assert_eq!(wanted.len(), count);
    let english = json(&orders).to_string();
    for (content, query) in [(&english, queries[0]), (&in_chinese(&english), queries[1])] {
        let shown = condenser.condense(content, query, 400).await;
        for order in &wanted {
            shown.together(&[&order.id, &order.price.to_string()]);
        }
    }
}

fn dearest(order: &Order) -> i64 {
    -i64::from(order.price)
}

#[tokio::test]
async fn the_largest_few() {
    finds(["the 5 orders with the highest price", "价格最高的5个订单"], 5, |_| true, dearest).await;
}

#[tokio::test]
async fn the_cheapest_few() {
    finds(["Which are the three cheapest orders?", "最便宜的三个订单是哪些？"], 3, |_| true, |order| order.price).await;
}

#[tokio::test]
async fn the_latest_where_a_field_has_a_value() {
    let queries = ["What is the latest order in the North region?", "华北地区最新的订单是哪个？"];
    finds(queries, 1, |order| order.region == "North", |order| std::cmp::Reverse(order.placed.clone())).await;
}

#[tokio::test]
async fn the_cheapest_where_two_fields_have_values() {
    let queries = ["cheapest shipped order in the West", "西部已发货的订单里哪个最便宜？"];
    finds(queries, 1, |order| order.region == "West" && order.status == "shipped", |order| order.price).await;
}

#[tokio::test]
async fn the_extreme_of_the_column_that_is_named() {
    let queries = ["Which East order has the largest weight?", "华东重量最大的订单"];
    finds(queries, 1, |order| order.region == "East", |order| -i64::from(order.weight)).await;
}

#[tokio::test]
async fn those_above_a_number() {
    for queries in [["orders with a price over 3050", "价格超过3050的订单"], ["price > 3050", "价格大于 3050"]]
    {
        finds(queries, 7, |order| order.price > 3_050, dearest).await;
    }
}

#[tokio::test]
async fn those_below_a_number() {
    finds(["orders with weight under 120", "重量低于120的订单"], 7, |order| order.weight < 120, dearest).await;
}

#[tokio::test]
async fn those_between_two_numbers() {
    let queries = ["orders with price between 2000 and 2040", "价格在2000到2040之间的订单"];
    finds(queries, 6, |order| (2_000..=2_040).contains(&order.price), dearest).await;
}

#[tokio::test]
async fn those_before_a_date() {
    let queries = ["orders placed before 2024-01-07", "2024-01-07 之前下单的订单"];
    finds(queries, 6, |order| *order.placed < *"2024-01-07", dearest).await;
}

#[tokio::test]
async fn all_that_match_are_shown_and_counted() {
    let (condenser, orders) = (Condenser::start().await, orders(300));
    let wanted = orders.iter().filter(|order| order.region == "South" && order.status == "returned").collect_vec();

    for (content, query) in
        [(csv(&orders), "returned orders in the South"), (in_chinese(&csv(&orders)), "华南有哪些已退货的订单？")]
    {
        let shown = condenser.condense(&content, query, 600).await;
        shown.has(&wanted.iter().map(|order| &*order.id).collect_vec());
        shown.notes(&["300 rows", &format!("{} match", wanted.len())]);
    }
}

#[tokio::test]
async fn a_record_that_is_named_is_shown_whole_with_its_row_number() {
    let orders = orders(300);
    let order = &orders[171];

    let shown = Condenser::start().await.condense(&csv(&orders), &format!("Where is {}?", order.id), 300).await;

    for (column, value) in COLUMNS.iter().zip(order.cells()) {
        assert_eq!(shown.cell(&order.id, column), value, "{shown}");
    }
    assert_eq!(shown.cell(&order.id, "#"), "172", "{shown}");
}

#[tokio::test]
async fn extremes_and_rare_values_are_kept_unasked() {
    let mut orders = orders(300);
    orders[140].status = "embargoed";

    let shown = Condenser::start().await.condense(&csv(&orders), "", 500).await;

    shown.together(&[&orders[140].id, "embargoed"]);
    for column in [|order: &&Order| order.price, |order: &&Order| order.weight] {
        let (least, most) = orders.iter().minmax_by_key(column).into_option().unwrap();
        shown.has(&[&least.id, &most.id]);
    }
}

#[tokio::test]
async fn columns_go_before_wanted_rows() {
    let orders = orders(200);
    let mut records = json(&orders);
    for (n, record) in records.as_array_mut().unwrap().iter_mut().enumerate() {
        record["remark"] = (n..n + 40).map(word).join(" ").into();
    }

    let shown = Condenser::start().await.condense(&records.to_string(), "returned orders in the East", 500).await;

    let wanted = orders.iter().filter(|order| order.region == "East" && order.status == "returned");
    shown.has(&wanted.map(|order| &*order.id).collect_vec());
}

#[tokio::test]
async fn counts_and_ranges_cover_every_row() {
    let orders = orders(3_000);

    let shown = Condenser::start().await.condense(&csv(&orders), "", 500).await;

    shown.notes(&["3000 rows", "1003 to 21996", "100 to 9097"]);
    for (region, count) in orders.iter().counts_by(|order| order.region) {
        shown.notes(&[&format!("{region} {count}")]);
    }
}

#[tokio::test]
async fn a_sum_covers_the_rows_that_match() {
    let (condenser, orders) = (Condenser::start().await, orders(300));
    let sum: u32 = orders.iter().filter(|order| order.region == "East").map(|order| order.price).sum();

    for (content, query) in [
        (csv(&orders), "total price of the orders in the East"),
        (in_chinese(&csv(&orders)), "华东订单的价格总和是多少？"),
    ] {
        condenser.condense(&content, query, 400).await.notes(&[&sum.to_string()]);
    }
}

#[tokio::test]
async fn sums_are_exact_where_floats_are_not() {
    let condenser = Condenser::start().await;

    for (amounts, sum) in [
        (["0.01", "0.07", "-0.03"], "5.05"),
        (["9007199254740993", "9007199254740992", "9007199254740996"], "2729181374186521081"),
    ] {
        let content = format!("entry,amount\n{}", lines(303, |n| format!("{},{}", word(n), amounts[n % 3])));
        let shown = condenser.condense(&content, "sum of amount", 300).await;
        shown.notes(&[sum]);
    }
}
