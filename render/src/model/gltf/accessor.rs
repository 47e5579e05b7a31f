//! Reads accessors as finite numbers.

use gltf::json::accessor::{ComponentType, Type};
use gltf::json::buffer::View;
use gltf::json::validation::Checked::Valid;
use gltf::json::{Accessor, Index, Root};

use super::document::{Document, item};
use super::{At, MAX_NUMBERS, MAX_TRIANGLES, MAX_VERTICES};

/// Reads accessors, and counts what is read against the limits of one bake.
pub struct Reader<'a> {
    document: &'a Document,
    numbers_left: u64,
    pub vertices_left: u64,
    pub triangles_left: usize,
}

/// How the elements of an accessor lie in a buffer view.
#[derive(Clone, Copy)]
struct Layout {
    component: ComponentType,
    normalised: bool,
    width: usize,
}

impl<'a> Reader<'a> {
    pub fn new(document: &'a Document) -> Self {
        Self {
            document,
            numbers_left: MAX_NUMBERS,
            vertices_left: MAX_VERTICES,
            triangles_left: MAX_TRIANGLES,
        }
    }

    pub fn root(&self) -> &'a Root {
        &self.document.root
    }

    /// Counts numbers against the limit. Call it before allocating them.
    pub fn charge(&mut self, numbers: u64) -> Result<(), String> {
        let over = || format!("it takes the model past the limit of {MAX_NUMBERS} numbers");
        self.numbers_left = self.numbers_left.checked_sub(numbers).ok_or_else(over)?;
        Ok(())
    }

    pub fn accessor(&self, index: Index<Accessor>) -> Result<&'a Accessor, String> {
        item(&self.root().accessors, index, "accessor")
    }

    /// The components of all elements, in order. There is at least one element.
    pub fn numbers(&mut self, index: Index<Accessor>, shape: Type) -> Result<Vec<f32>, String> {
        let accessor = self.accessor(index)?;
        self.read(accessor, shape).at(format_args!("accessor {index}"))
    }

    /// Like `numbers`, for indices. An `f32` holds every index within the limits exactly.
    pub fn indices(&mut self, index: Index<Accessor>, shape: Type) -> Result<Vec<u32>, String> {
        let numbers = self.numbers(index, shape)?;
        match numbers.iter().find(|&&it| it < 0.0 || it.fract() != 0.0) {
            Some(number) => Err(format!("accessor {index}: {number} is not an index")),
            None => Ok(numbers.into_iter().map(|it| it as u32).collect()),
        }
    }

    fn read(&mut self, accessor: &Accessor, shape: Type) -> Result<Vec<f32>, String> {
        let (Valid(found), Valid(component)) = (accessor.type_, accessor.component_type) else {
            return Err("its type or component type is unknown".into());
        };
        if found != shape {
            return Err(format!("it holds {found:?}, not {shape:?}"));
        } else if accessor.count.0 == 0 {
            return Err("its count is 0".into());
        }
        let width = shape.multiplicity();
        self.charge(accessor.count.0.saturating_mul(width as u64))?;
        let count = accessor.count.0 as usize;
        let layout = Layout { component: component.0, normalised: accessor.normalized, width };
        let offset = accessor.byte_offset.map_or(0, |it| it.0);
        let mut numbers = match accessor.buffer_view {
            Some(view) => self.decode(view, offset, count, layout)?,
            None => vec![0.0; count * width],
        };
        if let Some(sparse) = &accessor.sparse {
            let (indices, values, changes) = (&sparse.indices, &sparse.values, sparse.count.0);
            let Valid(component) = indices.component_type else {
                return Err("its sparse indices have an unknown component type".into());
            };
            if !(1..=count as u64).contains(&changes) {
                return Err(format!("it has {changes} sparse values for {count} elements"));
            }
            let whole = Layout { component: component.0, normalised: false, width: 1 };
            let changes = changes as usize;
            let places = self.decode(indices.buffer_view, indices.byte_offset.0, changes, whole)?;
            let values = self.decode(values.buffer_view, values.byte_offset.0, changes, layout)?;
            for (place, value) in places.into_iter().zip(values.chunks(width)) {
                let element = numbers.chunks_mut(width).nth(place as usize);
                let outside = || format!("it has sparse index {place} of {count}");
                element.ok_or_else(outside)?.copy_from_slice(value);
            }
        }
        match numbers.iter().position(|it| !it.is_finite()) {
            Some(at) => Err(format!("element {} holds {}", at / width, numbers[at])),
            None => Ok(numbers),
        }
    }

    /// Decodes `count` elements from a buffer view. `count` is at least 1.
    fn decode(
        &self,
        view: Index<View>,
        offset: u64,
        count: usize,
        layout: Layout,
    ) -> Result<Vec<f32>, String> {
        let (bytes, stride) = self.document.view(view)?;
        let size = layout.component.size() * layout.width;
        let stride = stride.filter(|&it| it != 0).unwrap_or(size);
        if stride < size {
            return Err(format!("buffer view {view} has a stride of {stride} for {size} bytes"));
        }
        let end = u128::from(offset) + stride as u128 * (count - 1) as u128 + size as u128;
        let found = bytes.len();
        if end > found as u128 {
            return Err(format!("it needs {end} bytes, and buffer view {view} has {found}"));
        }
        let elements = bytes[offset as usize..end as usize].chunks(stride);
        let components = elements.flat_map(|it| it[..size].chunks(layout.component.size()));
        Ok(components.map(|bytes| layout.number(bytes)).collect())
    }
}

impl Layout {
    fn number(self, bytes: &[u8]) -> f32 {
        let word = bytes.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte));
        let (number, largest) = match self.component {
            ComponentType::I8 => (f32::from(word as i8), 127.0),
            ComponentType::U8 => (word as f32, 255.0),
            ComponentType::I16 => (f32::from(word as i16), 32767.0),
            ComponentType::U16 => (word as f32, 65535.0),
            ComponentType::U32 => (word as f32, u32::MAX as f32),
            ComponentType::F32 => return f32::from_bits(word),
        };
        if self.normalised { (number / largest).max(-1.0) } else { number }
    }
}
