//! Who may do what. Every such decision is made here, in a file for each subject.

mod estate;
mod objects;
