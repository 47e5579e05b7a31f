//! How crowds and regiments move, each in several directions.

mod commander;
mod crowds;
mod dormancy;
mod formations;
mod grounds;
mod morale;
mod plain;
