//! Do embedded widgets show?

family!(broken);
