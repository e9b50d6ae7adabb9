//! Tokens and money. An amount is in whichever currency the models' prices are.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use serde_json::Number;

const BILLION: u64 = 1_000_000_000;

/// A whole number of billionths, so that sums are exact. In JSON it is a decimal number.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(value_type = f64))]
pub struct Cost(pub u64);

impl Cost {
    pub const ZERO: Self = Self(0);
    /// For one call, whatever its provider claims, so that stored sums cannot overflow.
    const MOST: u64 = 1_000_000 * BILLION;

    /// Nothing unless it is a number from 0 to a billion.
    pub fn parse(text: &str) -> Option<Self> {
        let amount: f64 = text.trim().parse().ok()?;
        let billionths = (amount * BILLION as f64).round() as u64;
        (0.0..=1e9).contains(&amount).then_some(Self(billionths))
    }

    /// Each count of tokens comes with the price of a million.
    pub fn of_tokens(priced: [(u64, Self); 2]) -> Self {
        let parts = priced.map(|(tokens, price)| u128::from(tokens) * u128::from(price.0));
        let total = parts[0].saturating_add(parts[1]).div_ceil(1_000_000);
        Self(total.min(Self::MOST.into()) as u64)
    }

    /// A sum is unknown if a part is.
    pub fn sum(parts: impl IntoIterator<Item = Option<Self>>) -> Option<Self> {
        let add = |sum: Self, part: Option<Self>| Some(Self(sum.0.saturating_add(part?.0)));
        parts.into_iter().try_fold(Self::ZERO, add)
    }
}

impl std::fmt::Display for Cost {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let digits = format!("{}.{:09}", self.0 / BILLION, self.0 % BILLION);
        f.write_str(digits.trim_end_matches('0').trim_end_matches('.'))
    }
}

impl Serialize for Cost {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let number: Number = (self.to_string().parse()).map_err(serde::ser::Error::custom)?;
        number.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Cost {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let amount = Self::parse(Number::deserialize(deserializer)?.as_str());
        amount.ok_or_else(|| de::Error::custom("an amount must be from 0 to 1000000000"))
    }
}

wire! {
    /// What some calls of models took.
    #[derive(Copy)]
    pub struct Usage {
        pub input_tokens: u64,
        pub output_tokens: u64,
        /// Null if a model had no price, or did not count its tokens.
        pub cost: Option<Cost>,
    }

    /// `GET /api/costs`
    pub struct Costs {
        pub total: Spending,
        /// Each day of the period, the oldest first.
        pub days: Vec<Spending>,
        /// By file id, the costliest first. Plain chat counts for its agent.
        pub workflows: Vec<Spending>,
        /// Only for an admin, and never for one workflow, which would tell who has chatted with it.
        pub people: Option<Vec<Spending>>,
    }

    #[derive(Default)]
    pub struct Spending {
        /// A day such as `2026-03-31`, a file id, or an account's id.
        pub id: String,
        pub name: String,
        pub tokens: u64,
        /// Of the calls whose price was known.
        pub cost: Cost,
        /// Whether there were others.
        pub has_unpriced: bool,
    }
}

impl Default for Usage {
    fn default() -> Self {
        Self {
            input_tokens: 0,
            output_tokens: 0,
            cost: Some(Cost::ZERO),
        }
    }
}

impl Usage {
    pub fn tokens(&self) -> u64 {
        self.input_tokens.saturating_add(self.output_tokens)
    }
}

impl std::ops::AddAssign for Usage {
    fn add_assign(&mut self, other: Self) {
        self.input_tokens = self.input_tokens.saturating_add(other.input_tokens);
        self.output_tokens = self.output_tokens.saturating_add(other.output_tokens);
        self.cost = Cost::sum([self.cost, other.cost]);
    }
}

#[test]
fn amounts_add_up_exactly_and_are_written_as_decimals() {
    let price = |text| Cost::parse(text).unwrap();
    let call = Cost::of_tokens([(1000, price("0.15")), (10, price("0.6"))]);
    assert_eq!(serde_json::to_string(&call).unwrap(), "0.000156");
    assert_eq!(Cost::sum([Some(price("0.1")); 3]), Some(price("0.3")));
    assert_eq!(Cost::sum([Some(call), None]), None);
    assert_eq!(
        [price("0"), price("10")].map(|own| own.to_string()),
        ["0", "10"]
    );
    assert_eq!(["-1", "NaN", "1e10", "$1", ""].map(Cost::parse), [None; 5]);
}
