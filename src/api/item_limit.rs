//! Decoded, an empty message takes over a hundred times its two bytes. So a request is weighed before it is decoded.

use prost::{
    decode_length_delimiter,
    encoding::{DecodeContext, WireType, decode_key, skip_field},
};
use prost_reflect::MessageDescriptor;
use tonic::Status;

use super::{request_memory::Share, status::too_large};

/// What a message and any other value take once decoded, beside their text.
const MESSAGE_BYTES: usize = 320;
const VALUE_BYTES: usize = 32;
/// Room for the most messages that a request may hold, each with a time and all its fields.
const MOST_BYTES: usize = 128 << 20;
/// So much weight takes the memory that is set aside for one byte of a request, until it is served.
const WEIGHT_PER_WIRE_BYTE: usize = 4;

pub fn check_protobuf(kind: &MessageDescriptor, wire: &[u8], share: Option<&Share>) -> Result<(), Status> {
    check(wire, share, || {
        let mut weight = 0;
        // What is malformed is weighed as far as the decoder will get, which then says why.
        let _ = weigh(kind, wire, &mut weight);
        weight
    })
}

pub fn check_json(json: &[u8], share: Option<&Share>) -> Result<(), Status> {
    check(json, share, || {
        let (mut weight, mut is_quoted, mut bytes) = (0, false, json.iter());
        while let Some(byte) = bytes.next() {
            match (byte, is_quoted) {
                (b'"', _) => is_quoted = !is_quoted,
                (b'\\', true) => drop(bytes.next()),
                (b'{', false) => weight += MESSAGE_BYTES,
                (b',', false) => weight += VALUE_BYTES,
                _ => {}
            }
        }
        weight
    })
}

fn check(request: &[u8], share: Option<&Share>, weigh: impl FnOnce() -> usize) -> Result<(), Status> {
    let weight = if request.len() * MESSAGE_BYTES <= MOST_BYTES { 0 } else { weigh() };
    if weight > MOST_BYTES {
        return Err(too_large("the request holds too many items; send fewer at once"));
    }
    share.map_or(Ok(()), |share| share.grow_to(weight / WEIGHT_PER_WIRE_BYTE))
}

/// No message of the API holds its own kind, so this goes only a few levels deep.
fn weigh(kind: &MessageDescriptor, mut wire: &[u8], weight: &mut usize) -> Option<()> {
    while !wire.is_empty() && *weight <= MOST_BYTES {
        let (number, encoding) = decode_key(&mut wire).ok()?;
        let field = kind.get_field(number).map(|field| field.kind());
        if let Some(inner) =
            field.as_ref().and_then(|it| it.as_message()).filter(|_| encoding == WireType::LengthDelimited)
        {
            let length = decode_length_delimiter(&mut wire).ok()?;
            *weight += MESSAGE_BYTES;
            weigh(inner, wire.split_off(..length)?, weight)?;
        } else {
            *weight += VALUE_BYTES;
            skip_field(encoding, number, &mut wire, DecodeContext::default()).ok()?;
        }
    }
    Some(())
}
