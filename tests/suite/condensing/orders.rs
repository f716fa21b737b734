//! Records whose right answers a test can work out for itself.

use itertools::Itertools;
use serde_json::{Value, json};

pub const COLUMNS: [&str; 6] = ["id", "region", "status", "price", "weight", "placed"];

pub struct Order {
    pub id: String,
    pub region: &'static str,
    pub status: &'static str,
    pub price: u32,
    pub weight: u32,
    pub placed: String,
}

/// In no order. No two share an id, a price, a weight or a day.
pub fn orders(count: usize) -> Vec<Order> {
    let mut random = fastrand::Rng::with_seed(7);
    let [ids, prices, weights, days] = [(); 4].map(|()| {
        let mut ranks = (0..count as u32).collect_vec();
        random.shuffle(&mut ranks);
        ranks
    });
    (0..count)
        .map(|n| Order {
            id: format!("SO-{}", 70_000 + ids[n] * 13),
            region: ["East", "North", "South", "West"][random.usize(..4)],
            status: ["shipped", "shipped", "packed", "packed", "returned"][random.usize(..5)],
            price: 1_003 + prices[n] * 7,
            weight: 100 + weights[n] * 3,
            placed: (jiff::civil::date(2024, 1, 1) + jiff::Span::new().days(days[n])).to_string(),
        })
        .collect()
}

impl Order {
    pub fn cells(&self) -> [String; 6] {
        let Self { id, region, status, price, weight, placed } = self;
        [id.clone(), (*region).into(), (*status).into(), price.to_string(), weight.to_string(), placed.clone()]
    }

    pub fn json(&self) -> Value {
        let Self { id, region, status, price, weight, placed } = self;
        json!({ "id": id, "region": region, "status": status, "price": price, "weight": weight, "placed": placed })
    }
}

pub fn json(orders: &[Order]) -> Value {
    orders.iter().map(Order::json).collect()
}

/// A header and a line for each order.
pub fn table(orders: &[Order], line: impl Fn([String; 6]) -> String) -> String {
    [COLUMNS.map(String::from)].into_iter().chain(orders.iter().map(Order::cells)).map(|row| line(row) + "\n").collect()
}

pub fn csv(orders: &[Order]) -> String {
    table(orders, |cells| cells.join(","))
}

/// The same records as a Chinese system would hold them.
pub fn in_chinese(text: &str) -> String {
    let words = [
        ("region", "地区"),
        ("status", "状态"),
        ("price", "价格"),
        ("weight", "重量"),
        ("placed", "下单日期"),
        ("East", "华东"),
        ("North", "华北"),
        ("South", "华南"),
        ("West", "西部"),
        ("shipped", "已发货"),
        ("packed", "已打包"),
        ("returned", "已退货"),
    ];
    words.iter().fold(text.into(), |text: String, (english, chinese)| text.replace(english, chinese))
}
