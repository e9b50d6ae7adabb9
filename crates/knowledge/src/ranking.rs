//! Ranking passages by their vectors, and making one ranking of two.

/// Passages by their ids, with their scores, the best first.
pub(crate) type Ranking = Vec<(i64, f64)>;

/// The constant of reciprocal rank fusion, which keeps the very first places from deciding alone.
const DAMPING: f64 = 60.0;

/// An embedding in one byte a number, which is enough to rank by.
pub(crate) struct Vector {
    numbers: Box<[i8]>,
    length: f64,
}

fn dot(a: &[i8], b: &[i8]) -> f64 {
    let products = a.iter().zip(b).map(|(a, b)| i32::from(*a) * i32::from(*b));
    products.fold(0, i32::wrapping_add).into()
}

impl Vector {
    fn of(numbers: Box<[i8]>) -> Self {
        let length = dot(&numbers, &numbers).sqrt().max(1.0);
        Self { numbers, length }
    }

    pub fn new(exact: &[f32]) -> Self {
        let largest = (exact.iter()).fold(f32::MIN_POSITIVE, |most, one| most.max(one.abs()));
        Self::of(
            (exact
                .iter()
                .map(|one| (one / largest * 127.0).round() as i8))
            .collect(),
        )
    }

    pub fn from_bytes(bytes: &[u8]) -> Self {
        Self::of(bytes.iter().map(|byte| byte.cast_signed()).collect())
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        self.numbers.iter().map(|one| one.cast_unsigned()).collect()
    }
}

pub(crate) struct Vectors {
    pub model: String,
    pub rows: Vec<(i64, Vector)>,
}

impl Vectors {
    pub fn fit(&self, asked: &Vector) -> bool {
        (self.rows.iter()).all(|(_, own)| own.numbers.len() == asked.numbers.len())
    }

    pub fn nearest(&self, asked: &Vector, limit: usize) -> Ranking {
        let cosine = |own: &Vector| dot(&own.numbers, &asked.numbers) / own.length / asked.length;
        best(
            self.rows
                .iter()
                .map(|(id, own)| (*id, cosine(own)))
                .collect(),
            limit,
        )
    }
}

fn best(mut all: Ranking, limit: usize) -> Ranking {
    all.sort_by(|a, b| b.1.total_cmp(&a.1));
    all.truncate(limit);
    all
}

pub(crate) fn fused(rankings: [Ranking; 2], limit: usize) -> Ranking {
    let mut all = Ranking::new();
    for (place, (id, _)) in rankings.iter().flat_map(|one| (1..).zip(one)) {
        let share = 1.0 / (DAMPING + f64::from(place));
        match all.iter_mut().find(|(own, _)| own == id) {
            Some((_, score)) => *score += share,
            None => all.push((*id, share)),
        }
    }
    best(all, limit)
}
