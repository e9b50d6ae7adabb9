mod budget;
pub(crate) use budget::Budget;
