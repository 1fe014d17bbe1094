//! Do pictures show?

family!(broken);
