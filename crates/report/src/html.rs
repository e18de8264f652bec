impl crate::Report {
    pub fn html(&self) -> String {
        String::new()
    }
}
impl crate::Comparison {
    pub fn html(&self) -> String {
        String::new()
    }
}
