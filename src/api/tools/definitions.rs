//! What a model is told about the tools. The schemas keep to the part of JSON Schema that every provider takes.

use serde_json::{Value, json};

use crate::{
    api::field::Invalid,
    pb::{self, Format},
    prompt::MemoryTool,
};

pub fn definitions(format: i32) -> Result<Vec<pb::ToolDefinition>, Invalid> {
    let format = Format::try_from(format).map_err(|_| Invalid::new("format", "is not a known Format"))?;
    let define = |tool: MemoryTool| {
        let (name, (description, schema)) = (tool.name(), describe(tool));
        let function = json!({ "name": name, "description": description, "parameters": schema });
        let json = match format {
            Format::Unspecified | Format::OpenaiChat => json!({ "type": "function", "function": function }),
            // Strict is the default there, and would make every argument required.
            Format::OpenaiResponses => json!({
                "type": "function", "name": name, "description": description, "parameters": schema, "strict": false,
            }),
            Format::Anthropic => json!({ "name": name, "description": description, "input_schema": schema }),
            Format::Gemini => function,
        };
        pb::ToolDefinition { name: name.into(), json: json.to_string() }
    };
    Ok(MemoryTool::ALL.map(define).into())
}

fn describe(tool: MemoryTool) -> (&'static str, Value) {
    let of = |kind: &str, description: &str| json!({ "type": kind, "description": description });
    let page_token = of("string", "From the end of the page before.");
    let (description, required, properties) = match tool {
        MemoryTool::Expand => (
            "Read what was left out of a condensed text. Give its handle and at most one of lines, pattern, \
             json_path, filter (with columns) or query. With none, you get the original from its start.",
            "handle",
            json!({
                "handle": of("string", "From the text's marker."),
                "lines": of("string", "A range such as 120-180, or -50 for the last 50."),
                "pattern": of("string", "A regular expression. Gives the matching lines with their numbers."),
                "context": of("integer", "Lines to show around each match of pattern."),
                "json_path": of("string", "Such as items[0], items[*].name or items[10:20]."),
                "filter": of("string", "For a table or records, such as: price < 100 and city = 'Oslo'. \
                    Also or, not, in, contains. # is the row number."),
                "columns": { "type": "array", "items": { "type": "string" }, "description": "The columns to show." },
                "query": of("string", "What you are looking for, in words."),
                "page_token": page_token,
            }),
        ),
        MemoryTool::Search => (
            "Search earlier conversations with this user, earlier tool results, and documents.",
            "query",
            json!({
                "query": of("string", "What you are looking for, in words. It may name a date."),
                "limit": of("integer", "The most results to give. The default is 10."),
                "page_token": page_token,
            }),
        ),
    };
    (description, json!({ "type": "object", "properties": properties, "required": [required] }))
}
