import styled from "@emotion/styled";

const Line = styled.hr`
  margin-top: ${location.search ? 40 : 10}px;
`;

export default function Rule() {
  return <Line />;
}
